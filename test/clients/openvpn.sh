#!/bin/bash
# OpenVPN's self-test, which opens no socket. It fetches by name, so it sees our new ciphers too.
# shellcheck source=test/clients/client.sh
source "$(dirname "$0")/client.sh"

need_program openvpn

# self_test OPTION...
self_test() {
    as ours openvpn --test-crypto --secret static.key --tun-mtu 600 "$@" >openvpn.log ||
        { tail openvpn.log && return 1; }
    grep 'self-test mode SUCCEEDED' openvpn.log && witnessed $((600 * 600))
}

as stock openvpn --genkey secret static.key >openvpn.log
for cipher in AES-256-GCM BF-CBC CAMELLIA-256-GCM SERPENT-256-GCM TWOFISH-256-CBC; do
    if watch_cipher $cipher; then
        check "OpenVPN with $cipher" self_test --cipher $cipher
    fi
done
if watch_cipher HMAC; then
    check 'OpenVPN with HMAC over Whirlpool' self_test --cipher AES-128-CBC --auth WHIRLPOOL
fi

# Its own option, with no openssl.cnf.
: >ours.cnf
ln -s "$WITNESS" sliced.so
export OPENSSL_MODULES=$folder
if watch_cipher BF-CBC; then
    check 'OpenVPN with --providers' self_test --providers sliced default --cipher BF-CBC
fi
finish
