#!/bin/bash
# QUIC between quic_server, whose path is the third argument, and s_client: one with the module and
# one without, both ways round.
QUIC_SERVER=$(realpath "${3:?usage: $0 sliced.so witness.so quic_server}")
# shellcheck source=test/programs/common.sh
source "$(dirname "$0")/common.sh"

readonly FILE_BYTES=300001

# download SERVER_SIDE CLIENT_SIDE SUITE LEAST_BYTES
download() {
    : >server.log
    become "$1" "$QUIC_SERVER" <file >server.log 2>&1 &
    server=$!
    await grep -q '^port [0-9]' server.log || { cat server.log && return 1; }
    : >response
    become "$2" "$OPENSSL" s_client -quic -alpn test -ciphersuites "$3" -quiet \
        -connect "127.0.0.1:$(sed -n 's/^port //p' server.log)" -CAfile cert.pem \
        -verify_return_error <<<'' >response &
    local client=$!

    # s_client does not always end with its stream.
    await cmp -s response file || true
    kill $client 2>/dev/null || true
    wait $client || true
    stop_server
    cmp response file && witnessed "$4"
}

# both_ways CIPHER SUITE LEAST_BYTES
both_ways() {
    watch_cipher "$1" || return 0
    check "our server's $1" download ours stock "${@:2}"
    stop_server
    check "our client's $1" download stock ours "${@:2}"
    stop_server
}

# Without a certificate it ends at once.
if grep '^no QUIC' < <("$QUIC_SERVER" 2>&1) >reason; then
    skip "$(<reason)"
    finish
fi
make_certificate -newkey ec -pkeyopt ec_paramgen_curve:P-256
make_file file $FILE_BYTES

both_ways ChaCha20-Poly1305 TLS_CHACHA20_POLY1305_SHA256 $FILE_BYTES
# Each packet's header is masked with five bytes of the bare cipher.
both_ways ChaCha20 TLS_CHACHA20_POLY1305_SHA256 $((5 * FILE_BYTES / 1500))
both_ways AES-128-GCM TLS_AES_128_GCM_SHA256 $FILE_BYTES
finish
