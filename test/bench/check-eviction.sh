#!/bin/bash
# With the caches evicted, `bench timing` must catch each table kernel, and none that runs by default.
# Usage: check-eviction.sh BENCH ALGORITHMS_PAGE
set -euo pipefail

bench=$1
page=$2
failures=0

declare -rA NAME_FOR=(
    [aes]=aes-128-ctr [blowfish]=bf-ecb [camellia]=camellia-128-ecb [des]=des-ecb
    [kasumi]=kasumi-ecb [misty1]=misty1-ecb [twofish]=twofish-128-ecb [whirlpool]=whirlpool
)

rows() {
    "$bench" timing --evict --csv "$@" 2>/dev/null | grep -vE '^(algorithm|control),'
}

# A faint leak gets more time. Under `preferred`, Blowfish's key setup leaves enough for the calls.
is_caught() {
    local kernel=$1 seconds found

    for seconds in 1 4 16; do
        found=$(rows --preferred --kernel "$kernel" --seconds "$seconds" "${NAME_FOR[${kernel%%-*}]}") ||
            return
        if [[ $found != *",$kernel,"* ]]; then
            echo "SKIP $kernel: this CPU cannot run it"
            return
        fi
        grep DIFFERS <<<"$found" && return
    done
    return 1
}

mapfile -t tables < <(grep -oP '[a-z0-9-]+(?=`(\\\*)?†)' "$page")
((${#tables[@]} > 0))
for kernel in "${tables[@]}"; do
    if ! is_caught "$kernel"; then
        echo "FAIL $kernel went unseen"
        failures=$((failures + 1))
    fi
done

defaults=$(rows --seconds 2 {aes-128,bf,camellia-128,des-ede3,kasumi,misty1,{serpent,twofish}-128}-{ecb,cbc} \
    {aria-128,sm4}-{ecb,cbc} aes-128-{ctr,gcm,xts} chacha20-poly1305 kasumi-f9 sha1 sha2-{256,512} whirlpool)
echo "$defaults"
if [[ $defaults == *DIFFERS* ]]; then
    echo 'FAIL the time of a default kernel depends on its secrets'
    failures=$((failures + 1))
fi
((failures == 0))
