#!/bin/bash
# The recipe in docs/ciphers.py, and the example of it in docs/old-data.md.
# shellcheck source=test/crypt/common.sh
source "$(dirname "$0")/common.sh"

readonly PRELUDE='
from pathlib import Path
def read(name): return Path(name).read_bytes()
key, iv, data = read("key.32"), bytes.fromhex("'$IV'"), read("padded")
'
readonly TRIALS='
assert plain == read("text")
assert crypt("twofish-256-cbc", key, iv, plain, encrypt=True) == data
assert crypt("SERPENT-256-CTR", key, iv, read("stream"), encrypt=False) == plain
assert crypt("BF-ECB", read("key.5"), b"", read("bf"), encrypt=False, pkcs7=False) == plain + bytes(3)
for cause, *arguments in [
    ("no such cipher", "TWOFISH", key, iv, data),
    ("no tags", "TWOFISH-256-GCM", key, iv[:12], data),
    ("length of IV", "TWOFISH-256-CBC", key, iv[:8], data),
    ("length of key", "TWOFISH-256-CBC", key[:16], iv, data),
    ("must be bytes", "TWOFISH-256-CBC", "k" * 32, iv, data),
    ("cut off", "TWOFISH-256-CBC", key, iv, data[:-1]),
    ("bad padding", "TWOFISH-256-CBC", key[::-1], iv, data),
]:
    try:
        crypt(*arguments, encrypt=False)
    except ValueError as error:
        assert cause in str(error), error
    else:
        raise AssertionError(cause)
'

need_program python3
{ cat text && printf '\3\3\3'; } | "$OLD_PROGRAM" mcrypt twofish cbc key.32 $IV >padded
"$OLD_PROGRAM" mcrypt serpent ctr key.32 $IV <text >stream
"$OLD_PROGRAM" mcrypt blowfish ecb key.5 $IV <text >bf
example=$(awk '/^```/ { inside = /python/; next } inside' "$SOURCE/docs/old-data.md")

check 'the recipe' env OPENSSL_MODULES="$(dirname "$MODULE")" PYTHONPATH="$SOURCE/docs" \
    python3 -B -c "$PRELUDE$example$TRIALS"
finish
