#!/bin/bash
# Tests the reports `patterns` and `memory`. No verdict here depends on our provider's speed.
# Usage: check-patterns.sh BENCH FAULTY_PROVIDER LENDING_PROVIDER
set -euo pipefail

bench=$1
faulty=(--module "$2")
lending=(--module "$3")
# shellcheck source=test/bench/expect.sh
source "$(dirname "$0")/expect.sh"

readonly RACED="$NUMBER,$NUMBER,$NUMBER,(fine|SLOWER|exempt)"
readonly QUICK=life,fetch,copy,rekey,message,stream,aad,aad-stream,unmapped,untouched

stream=(patterns "${faulty[@]}" --direction encrypt --pattern stream --bytes 33 --all)
expect 0 ",AES-128-CTR,encrypt,stream,aes-borrowed,33,$RACED" "${stream[@]}"
FAULT=wrong-bit expect 1 'stream,.*,33,.*FAILED: .*differ' "${stream[@]}"
FAULT=names-no-kernel expect 1 'FAILED: .*names no kernel' "${stream[@]}"
FAULT=crashes expect 1 'FAILED: .*Killed' "${stream[@]}"
expect 1 'copy,.*FAILED: .*a call failed' "${stream[@]}" --pattern copy
expect 1 'not a pattern; the choices are life,' patterns --pattern life,nonsense
expect 1 'at most 16384' patterns --bytes 16385

# Every kind of algorithm joins by itself, and what is only passed on does not.
for name in AES-128-{CCM,OCB,SIV,WRAP,CBC-CTS} CHACHA20{,-POLY1305} HMAC CMAC GMAC POLY1305 PBKDF2; do
    OWN=$name expect 0 ': 1 algorithms' patterns "${lending[@]}" --pattern "$QUICK" --bytes 32
    OWN=$name expect 0 ",${name}[^,]*,[a-z]+,message,borrowed,32,$RACED" patterns "${lending[@]}" \
        --pattern message --bytes 32 --all
done
OWN=NOTHING expect 1 'nothing matches' patterns "${lending[@]}" --pattern life
OWN=AES-128-CCM expect 0 '^AES-128-CCM,decrypt,16384,[0-9]' "${lending[@]}" --host-only -d both
OWN=AES-128-XTS expect 1 'message,,,,,,,skipped: the host refuses' patterns "${lending[@]}" \
    --pattern message --bytes 15

# The host's tables excuse any pattern, unless we may use ours. Its ChaCha20 has none.
dawdling=(patterns "${lending[@]}" --direction encrypt --pattern life --bytes 16 --all)
OWN=CHACHA20 FAULT=dawdles expect 0 'life,.*,SLOWER,1 of 1: 16$' "${dawdling[@]}"
OWN=CAMELLIA-128-CBC FAULT=dawdles expect 0 'life,.*,exempt,' "${dawdling[@]}"
OWN=CAMELLIA-128-CTR FAULT=dawdles expect 0 '^# 0 slower, 1 exempt' "${dawdling[@]}"
OWN=CAMELLIA-128-CTR FAULT=dawdles expect 0 '^# 1 slower, 0 exempt' "${dawdling[@]}" --preferred

expect 0 '^# .* 0 skipped, 0 failed' patterns --required --pattern "$QUICK" --bytes 16,49 \
    aes-128-{gcm,cbc,xts} camellia-128-cfb '[s]ha2-256'
expect 0 ",SHA2-256,each,cold,sha256-[a-z0-9-]+,64,$RACED" patterns --required -p cold --all '[s]ha2-256'
expect 0 ",SSL_CTX_new,,start,,,$RACED" patterns --pattern start --all

expect 0 "^AES-128-XTS,decrypt,2000,aes-[a-z0-9-]+,$NUMBER,$NUMBER,$NUMBER,$NUMBER,$NUMBER," \
    memory --required --direction decrypt aes-128-xts
expect 0 "^TLS-1.3,heap,20,aes-[a-z0-9-]+,,$NUMBER,,$NUMBER,$NUMBER," memory --required \
    --endpoints 20 tls
# The counter caches weigh more among so few endpoints than among the usual 20,000.
expect 0 '^TLS-1.3,heap,1000,aes-.*,within,|since we do not serve' memory --endpoints 1000 tls

((failures == 0))
