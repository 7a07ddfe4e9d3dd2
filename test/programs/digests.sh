#!/bin/bash
# Signatures and HMACs made on our digests, which stock OpenSSL must agree with, and the reverse.
# shellcheck source=test/programs/common.sh
source "$(dirname "$0")/common.sh"

readonly FILE_BYTES=70001

# signed SIGNING_SIDE VERIFYING_SIDE KEY
signed() {
    as "$1" "$OPENSSL" dgst "-$watched" -sign "$3.pem" -out signature file &&
        as "$2" "$OPENSSL" dgst "-$watched" -prverify "$3.pem" -signature signature file &&
        witnessed $FILE_BYTES
}

# same_hmac DIGEST STOCK_OPTION...
same_hmac() {
    local command=("$OPENSSL" mac -digest "$1" -macopt key:secret -in file)

    as ours "${command[@]}" HMAC >ours.mac && witnessed $FILE_BYTES &&
        as stock "${command[@]}" "${@:2}" HMAC | cmp - ours.mac
}

make_file file $FILE_BYTES
as stock "$OPENSSL" genpkey -quiet -algorithm RSA -out rsa.pem
as stock "$OPENSSL" genpkey -quiet -algorithm EC -pkeyopt group:P-256 -out ecdsa.pem

for digest in SHA1 SHA2-256 SHA2-384 SHA2-512; do
    watch_cipher $digest || continue
    for key in rsa ecdsa; do
        check "our $key signature with $digest" signed ours stock $key
        check "stock $key signature with $digest" signed stock ours $key
    done
    watch_cipher HMAC && check "HMAC with $digest" same_hmac $digest
done

if ! as stock "$OPENSSL" list -providers -provider legacy >/dev/null 2>&1; then
    skip "HMAC with Whirlpool: this OpenSSL has no legacy provider to compare with"
elif watch_cipher HMAC; then
    check "HMAC with Whirlpool" same_hmac WHIRLPOOL -provider default -provider legacy
fi
finish
