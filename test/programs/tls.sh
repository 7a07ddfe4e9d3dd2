#!/bin/bash
# s_server and s_client, one with the module and one without, both ways round.
# shellcheck source=test/programs/common.sh
source "$(dirname "$0")/common.sh"

readonly FILE_BYTES=70001

# download SERVER_SIDE CLIENT_SIDE OPTION...
download() {
    local address

    : >server.log
    become "$1" "$OPENSSL" s_server -accept 127.0.0.1:0 -naccept 1 -WWW -key key.pem \
        -cert cert.pem "${@:3}" >server.log 2>&1 &
    server=$!
    await grep -q '^ACCEPT 127.0.0.1:[0-9]' server.log || { cat server.log && return 1; }
    address=$(sed -n 's/^ACCEPT //p' server.log)
    printf 'GET /file HTTP/1.0\r\n\r\n' |
        as "$2" timeout 60 "$OPENSSL" s_client -connect "$address" -quiet -CAfile cert.pem \
            -verify_return_error "${@:3}" >response || true
    stop_server
    tail -c $FILE_BYTES response | cmp - file && witnessed $FILE_BYTES
}

# both_ways CIPHER OPTION...
both_ways() {
    watch_cipher "$1" || return 0
    check "our server with ${*:2}" download ours stock "${@:2}"
    stop_server
    check "our client with ${*:2}" download stock ours "${@:2}"
    stop_server
}

# older CIPHER SUITE OPTION...
older() {
    if as stock "$OPENSSL" ciphers "$2" 2>/dev/null | grep -q -- "$2"; then
        both_ways "$1" -cipher "$2:@SECLEVEL=0" "${@:3}"
    else
        skip "this OpenSSL was built without $2"
    fi
}

make_certificate -newkey rsa:2048
make_file file $FILE_BYTES

both_ways AES-128-GCM -tls1_3 -ciphersuites TLS_AES_128_GCM_SHA256
both_ways AES-256-GCM -tls1_3 -ciphersuites TLS_AES_256_GCM_SHA384
older AES-128-GCM ECDHE-RSA-AES128-GCM-SHA256 -tls1_2
older AES-256-GCM AES256-GCM-SHA384 -tls1_2
both_ways AES-128-CCM -tls1_3 -ciphersuites TLS_AES_128_CCM_SHA256
older AES-256-CCM AES256-CCM -tls1_2
older AES-128-CCM AES128-CCM8 -tls1_2
older ARIA-128-GCM ECDHE-ARIA128-GCM-SHA256 -tls1_2
older ARIA-256-GCM ARIA256-GCM-SHA384 -tls1_2
if as stock "$OPENSSL" ciphers -ciphersuites TLS_SM4_GCM_SM3 2>/dev/null | grep -q SM4; then
    both_ways SM4-GCM -tls1_3 -ciphersuites TLS_SM4_GCM_SM3
    both_ways SM4-CCM -tls1_3 -ciphersuites TLS_SM4_CCM_SM3
else
    skip "RFC 8998's suites: OpenSSL has them from 4.0"
fi
both_ways ChaCha20-Poly1305 -tls1_3 -ciphersuites TLS_CHACHA20_POLY1305_SHA256
older ChaCha20-Poly1305 ECDHE-RSA-CHACHA20-POLY1305 -tls1_2

# Every record's HMAC, also where the length of its text is secret.
older HMAC ECDHE-RSA-AES128-SHA256 -tls1_2
older HMAC ECDHE-RSA-AES256-SHA384 -tls1_2 -no_etm
older HMAC CAMELLIA128-SHA -tls1 -no_etm

# Encrypt-then-MAC.
older AES-128-CBC ECDHE-RSA-AES128-SHA256 -tls1_2
older CAMELLIA-256-CBC ECDHE-RSA-CAMELLIA256-SHA384 -tls1_2
older AES-128-CBC AES128-SHA -tls1

# MAC-then-encrypt. With AES and SHA-1 or SHA-256, libssl takes the default provider's stitched code.
older AES-256-CBC ECDHE-RSA-AES256-SHA384 -tls1_2 -no_etm
older CAMELLIA-128-CBC ECDHE-RSA-CAMELLIA128-SHA256 -tls1_2 -no_etm
older CAMELLIA-256-CBC CAMELLIA256-SHA -tls1_1 -no_etm
older CAMELLIA-128-CBC CAMELLIA128-SHA -tls1 -no_etm
finish
