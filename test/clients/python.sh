#!/bin/bash
# Python's hashlib and ssl. Its standard library has no ciphers.
# shellcheck source=test/clients/client.sh
source "$(dirname "$0")/client.sh"

readonly HASH='
import hashlib, sys
sys.stdout.buffer.write(hashlib.new(sys.argv[1], open("file", "rb").read()).digest())'
readonly DERIVE='
import hashlib, sys
sys.stdout.buffer.write(hashlib.pbkdf2_hmac(sys.argv[1], b"password", b"salt", 2000, 70))'
readonly DOWNLOAD='
import http.client, ssl, sys
context = ssl.create_default_context(cafile="cert.pem")
connection = http.client.HTTPSConnection("127.0.0.1", int(sys.argv[1]), context=context)
connection.request("GET", "/file")
sys.stdout.buffer.write(connection.getresponse().read())'

# same_key DIGEST
same_key() {
    as ours python3 -c "$DERIVE" "$1" >ours.key && witnessed 70 &&
        as stock python3 -c "$DERIVE" "$1" | cmp - ours.key
}

need_program python3
if ! python3 -c 'import ssl; assert ssl.OPENSSL_VERSION_INFO >= (3,)' 2>/dev/null; then
    skip "this Python has no OpenSSL 3"
    finish
fi

check_digest SHA1 sha1 python3 -c "$HASH"
check_digest SHA2-256 sha256 python3 -c "$HASH"
check_digest SHA2-512 sha512 python3 -c "$HASH"
check_digest WHIRLPOOL whirlpool python3 -c "$HASH"
if watch_cipher PBKDF2; then
    for digest in sha1 sha256 sha512; do
        check "pbkdf2_hmac with $digest" same_key $digest
    done
fi
check_download python3 -c "$DOWNLOAD"
finish
