"""Twofish, Serpent and sliced's other unauthenticated ciphers, with the standard library alone."""

from ctypes import CDLL, byref, c_int, c_void_p, create_string_buffer

AUTHENTICATED = 0x200000  # EVP_CIPH_FLAG_AEAD_CIPHER
MOST_PADDING = 32

lib = CDLL("libcrypto.so.3")
for maker in "OSSL_LIB_CTX_new", "OSSL_PROVIDER_load", "EVP_CIPHER_fetch", "EVP_CIPHER_CTX_new":
    getattr(lib, maker).restype = c_void_p

# A library context of our own leaves hashlib and ssl as they were.
library = c_void_p(lib.OSSL_LIB_CTX_new())
if not lib.OSSL_PROVIDER_load(library, b"sliced"):
    raise ImportError("no sliced.so: install it, or name its folder in OPENSSL_MODULES")


def crypt(
    name: str, key: bytes, iv: bytes, data: bytes, *, encrypt: bool, pkcs7: bool = True
) -> bytes:
    """One whole message. ECB takes an empty IV. Only ECB and CBC have padding."""

    def need(holds: bool, problem: str) -> None:
        if not holds:
            lib.ERR_clear_error()
            raise ValueError(f"{name}: {problem}")

    # ctypes would pass a str as wide characters, and cut a length down to an int.
    need(all(isinstance(part, bytes) for part in (key, iv, data)), "key, IV and data must be bytes")
    need(len(data) < 2**31 - MOST_PADDING, "too much data for one call")
    cipher = c_void_p(lib.EVP_CIPHER_fetch(library, name.encode(), None))
    context = c_void_p(lib.EVP_CIPHER_CTX_new())
    out, size, last = create_string_buffer(len(data) + MOST_PADDING), c_int(), c_int()
    try:
        need(lib.EVP_CipherInit_ex2(context, cipher, None, None, encrypt, None), "no such cipher")
        need(not lib.EVP_CIPHER_get_flags(cipher) & AUTHENTICATED, "this recipe checks no tags")
        need(len(iv) == lib.EVP_CIPHER_get_iv_length(cipher), "wrong length of IV")
        need(lib.EVP_CIPHER_CTX_set_key_length(context, len(key)) == 1, "wrong length of key")
        need(lib.EVP_CipherInit_ex2(context, None, key, iv or None, -1, None), "key refused")
        lib.EVP_CIPHER_CTX_set_padding(context, pkcs7)
        need(lib.EVP_CipherUpdate(context, out, byref(size), data, len(data)), "data refused")
        end = byref(out, size.value)
        need(lib.EVP_CipherFinal_ex(context, end, byref(last)), "bad padding, or data cut off")
        return out.raw[: size.value + last.value]
    finally:
        lib.EVP_CIPHER_CTX_free(context)
        lib.EVP_CIPHER_free(cipher)
