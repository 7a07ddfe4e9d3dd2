#!/bin/bash
# Tests the benchmark: it must refuse to time a faulty provider, and run every report on ours.
# Nothing here depends on a speed. Usage: check-bench.sh BENCH FAULTY_PROVIDER
set -euo pipefail

bench=$1
faulty=$(realpath "$2")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# shellcheck source=test/bench/expect.sh
source "$(dirname "$0")/expect.sh"

readonly TIMED="$NUMBER,$NUMBER,[a-z0-9-]+,[A-Za-z-]+ [^,]+,$NUMBER,$NUMBER,$NUMBER"
readonly UNTIMED='^AES-128-CTR,encrypt,[0-9]+,,,,,,,,FAILED: .*'
mock=(--host-only --module "$faulty")

expect 0 "^AES-128-CTR,encrypt,16384,$TIMED,$" "${mock[@]}"
FAULT=wrong-bit expect 1 "${UNTIMED}differ" "${mock[@]}" --bytes 33
FAULT=wrong-in-long-streams expect 1 "${UNTIMED}differ" "${mock[@]}"
FAULT=keeps-its-iv expect 1 "${UNTIMED}differ" "${mock[@]}" --bytes 2048
FAULT=keeps-its-iv expect 0 "$TIMED" "${mock[@]}" --bytes 2049
FAULT=fails-when-timed expect 1 "${UNTIMED}a timed call failed" "${mock[@]}" --seconds 60
FAULT=crashes expect 1 '^AES-128-CTR,encrypt,2,.*Killed' "${mock[@]}" --bytes 1,2
FAULT=names-no-kernel expect 1 "${UNTIMED}names no kernel" "${mock[@]}"
FAULT=wrong-bit expect 1 'stopped.*differ' sweep "${mock[@]}"
FAULT=has-tables expect 1 "${UNTIMED}not constant-time" "${mock[@]}"
FAULT=has-tables expect 1 "${UNTIMED}not constant-time" "${mock[@]}" --required
FAULT=has-tables expect 0 "$TIMED" "${mock[@]}" --preferred
expect 0 'not a kernel that was named' "${mock[@]}" --kernel aes-portable

# The default provider has AES-256-CTR, and must not be taken for the mock.
printf '%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n' \
    group tier algorithm direction bytes against must goal \
    easy native AES-128-CTR encrypt 64 host 0.0001 0.0002 \
    fair sse2 AES-128-CTR encrypt 64 best 0.0001 10000 \
    hard native AES-128-CTR encrypt 64 best 10000 20000 \
    absent native AES-256-CTR encrypt 64 best 1 2 >"$work/targets"
expect 0 '1 at goal, 1 at must, 1 below, 0 on a stand-in, 1 skipped' "${mock[@]}" \
    --targets "$work/targets"
expect 0 "^hard,native,default,.*$TIMED,10000,20000,BELOW" "${mock[@]}" --targets "$work/targets" -g hard
expect 1 'no row' "${mock[@]}" --targets "$work/targets" --group none
expect 0 "^hard,.*,baseline in OpenSSL .*,0.97,1," --host-only --baseline "$faulty" \
    --kernel aes-portable --targets "$work/targets" -g hard
FAULT=wrong-bit expect 1 'FAILED: baseline.*differ' --host-only --baseline "$faulty" \
    --kernel aes-portable --targets "$work/targets" -g hard
echo 'short row' >>"$work/targets"
expect 1 'targets:6: expected' "${mock[@]}" --targets "$work/targets"

# As a spreadsheet might save it.
printf '%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\r\n' \
    $'\xef\xbb\xbfGroup' Tier Algorithm Direction Bytes Against Must Goal Setting \
    new 'SSE2 ' bf-ctr Encrypt 64 Newest 1 2 default \
    strict native AES-128-CTR encrypt 64 best 1 2 required \
    loose native AES-128-CTR encrypt 64 best 1 2 preferred \
    wide avx512 BF-CBC encrypt 64 host 1 2 '' >"$work/saved"
saved=(--host-only --targets "$work/saved")
expect 0 '^new,.*skipped: --openssl' "${saved[@]}" -g new
expect 1 'missing.so' "${saved[@]}" -g new --openssl "$work/missing.so"
FAULT=has-tables expect 1 '^strict,native,required,.*not constant-time' "${saved[@]}" -g strict \
    --module "$faulty"
FAULT=has-tables expect 0 "^loose,native,preferred,.*$TIMED" "${saved[@]}" -g loose \
    --module "$faulty"
if grep -qw avx512_vbmi2 /proc/cpuinfo; then
    echo 'SKIP: stand-in rows: this CPU has AVX-512'
else
    expect 0 '^wide,avx512,.*skipped: this CPU lacks' "${saved[@]}" -g wide
    expect 0 "^wide,NOT avx512,.*$TIMED,1,2,\\(.*stand-in" "${saved[@]}" -g wide --stand-in
fi

# Two calls are compared, so a stream must go on rightly.
if "$bench" --seconds 0.001 bf-ecb | grep 'skipped peer: .*ipsec'; then
    echo 'SKIP: intel-ipsec-mb: it does not load'
else
    expect 0 '^AES-192-CBC,decrypt,4096,.*,intel-ipsec-mb ' --required --each-peer \
        --direction both --bytes 64,4096 'aes-192-*' des-ede-cbc kasumi-f sha2
fi

expect 1 'cannot load the provider' --module "$work/missing.so"
expect 1 'missing.so' --gcrypt "$work/missing.so"
expect 1 'nothing matches' --host-only no-such-cipher
expect 2 'not a tier' --tier mmx
expect 2 'lengths' --bytes 0
expect 2 'lengths' --bytes 16,x
expect 2 'a time' --seconds -1

# `required` makes us serve every name on every CPU. Any disagreement with a peer fails these.
expect 0 "^CAMELLIA-128-GCM,decrypt,17,$NUMBER" --required --direction both --bytes 17,80,2051 \
    'camellia-128-*'
expect 0 "^AES-128-CTR,encrypt,16384,$NUMBER,$NUMBER,aes-portable," --host-only \
    --kernel aes-portable aes-128-ctr
expect 0 "^AES-128-GCM,decrypt,16,$TIMED" keys --required --direction decrypt aes-128-gcm
expect 0 '^AES-128-XTS,encrypt,all,16,40,.* 25 lengths' sweep --required --bytes 40 aes-128-xts
expect 0 "^aes-portable,AES/256,ecb-encrypt,16384,$NUMBER" kernels --key-bits 256 aes-portable
expect 0 "^SHA2-512,64,4096,$NUMBER,sha512-[a-z0-9-]+,OpenSSL" batches sha2-512
expect 0 "^KASUMI-F9,128,9,$NUMBER,kasumi-" batches --required --bytes 9 kasumi-f9
expect 0 "^AES-128-CTR,encrypt,16384,aes-portable,($NUMBER,$NUMBER|.*busy)|only one CPU" threads \
    --kernel aes-portable aes-128-ctr
if (($(nproc) > 1)); then
    FAULT=names-no-kernel expect 1 'names no kernel' threads "${mock[@]}"
else
    echo 'SKIP: two threads on a faulty provider: there is only one CPU'
fi
expect 0 "^Matsui 2007,Format conversion,0.96,Core2,conversion-sse2,(-?$NUMBER|,,,skipped)" papers
expect 0 'camellia-aesni-avx,,.*skipped' papers --tier sse2 'camellia 16-way'
expect 1 'no paper or system' papers no-such-paper
expect 0 "^AES-128-XTS,decrypt,16,before,[a-z0-9-]+,$NUMBER,$NUMBER,[-+]$NUMBER,$NUMBER," timing \
    --evict --direction decrypt aes-128-xts

# ./run speed, on names that `openssl speed` cannot time.
for name in HMAC-WHIRLPOOL AES-128-GCM-SIV AES-128-WRAP-INV; do
    output=$(bash "$(dirname "$0")/speed.sh" "$(dirname "$bench")/../.." "$name" 2>&1) || true
    if [[ $output != *"$name: skipped: "* ]]; then
        printf 'FAIL: ./run speed %s gave:\n%s\n' "$name" "$output"
        failures=$((failures + 1))
    fi
done

((failures == 0))
