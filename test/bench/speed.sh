#!/bin/bash
# `openssl speed` with and without the provider. Usage: speed.sh BUILD_DIR [NAME...]
#
# `openssl speed` checks no output, counts a failed call as work, and does not say whose code it
# ran. So the benchmark first checks each algorithm's output and names its kernel, and a rate that
# is far above the benchmark's is refused.
set -euo pipefail
export LC_ALL=C OPENSSL_CONF=/dev/null

readonly BYTES=16384
readonly USUAL_NAMES=(AES-128-CTR AES-256-GCM AES-256-XTS CAMELLIA-128-CTR CAMELLIA-128-ECB
    DES-EDE3-ECB BF-ECB SERPENT-256-CTR TWOFISH-256-CTR KASUMI-CTR MISTY1-CTR WHIRLPOOL SHA2-512)
readonly ROW='%-18s %12s %12s %7s  %s\n'

fail() {
    echo "speed: $*" >&2
    exit 1
}

# Prints MB/s, or nothing if `openssl speed` fails. The provider options must precede -evp.
rate() {
    local name=$1 output

    shift
    output=$(openssl speed "$@" -mr -seconds 1 -bytes "$BYTES" -evp "$name" 2>/dev/null) || return 0
    awk -F: '$1 == "+F" { printf "%.1f", $4 / 1e6 }' <<<"$output"
}

# Whether the providers that these options load have an algorithm of this name.
offers() {
    local name=$1 list

    shift
    list=$(openssl list "$@" -cipher-algorithms -digest-algorithms)
    grep -qiE "[ {]${name}[ ,].*@ " <<<"$list"
}

# For an algorithm that no installed library has, the standards' vectors must do.
check_known_answers() {
    local output

    ((known_answers_passed)) && return
    output=$("$build/test/evp/known_answers" "$(dirname "$0")/../vectors" 2>&1) ||
        fail "the known answers are wrong: $output"
    known_answers_passed=1
}

compare() {
    local name=$1 expected=$2 kernel=$3 our_rate stock_rate='' ratio=''

    offers "$name" "${alone[@]}" || fail "$(command -v openssl) does not get $name from the provider"
    our_rate=$(rate "$name" "${alone[@]}" -provider default -propquery provider=sliced)
    [[ -n $our_rate ]] || fail "openssl speed failed on our $name"
    awk "BEGIN { exit !($our_rate < 3 * $expected) }" ||
        fail "openssl speed claims $our_rate MB/s for $name, but checked calls make $expected"
    if offers "$name" "${stock[@]}"; then
        stock_rate=$(rate "$name" "${stock[@]}")
        [[ -n $stock_rate ]] || fail "openssl speed failed on its own $name"
        ratio=$(awk "BEGIN { printf \"%.2f\", $our_rate / $stock_rate }")
    fi
    # shellcheck disable=SC2059 # ROW is a constant
    printf "$ROW" "$name" "${stock_rate:-absent}" "$our_rate" "${ratio:--}" "$kernel"
}

# Prints a row for each of our algorithms that the name matches, and counts them in `rows`.
measure() {
    local report name expected kernel note

    report=$("$build/test/bench/bench" --csv --seconds 0.1 --bytes "$BYTES" -- "$1" 2>&1) ||
        [[ $report == *'nothing matches'* ]] || fail "$(grep -v '^#' <<<"$report" | tail -n 1)"
    rows=0
    while IFS=, read -r name _ _ expected _ kernel _ _ _ _ note; do
        rows=$((rows + 1))
        [[ $note != *unchecked* ]] || check_known_answers
        case $name in
        HMAC-* | PBKDF2-* | POLY1305 | *-F9)
            echo "$name: skipped: openssl speed -evp runs no MAC or KDF; try ./run bench $name"
            ;;
        *-GCM-SIV | *-WRAP* | *-CTS)
            echo "$name: skipped: openssl speed would count refused calls; try ./run bench $name"
            ;;
        *)
            compare "$name" "$expected" "$kernel"
            ;;
        esac
    done < <(grep -E "^[^#,]+,[a-z]+,$BYTES," <<<"$report")
}

(($# > 0)) || fail "usage: speed.sh BUILD_DIR [NAME...]"
[[ -e $1/sliced.so && -x $1/test/bench/bench ]] || fail "$1 holds no finished build"
build=$(realpath "$1")
shift

for setting in SLICED_DISABLE SLICED_DECLINE SLICED_KERNELS SLICED_CONSTANT_TIME; do
    [[ -z ${!setting-} ]] || echo "speed: ignoring $setting; ./run bench has options for that" >&2
    unset "$setting"
done

alone=(-provider-path "$build" -provider sliced)
stock=(-provider default)
if openssl list -provider legacy -providers >/dev/null 2>&1; then
    stock+=(-provider legacy)
fi
known_answers_passed=0

echo "$(openssl version | cut -d' ' -f1,2), one core, $BYTES-byte calls, output checked. Each row:"
echo "  openssl speed ${alone[*]} -provider default -propquery provider=sliced -evp NAME"
echo
# shellcheck disable=SC2059 # ROW is a constant
printf "$ROW" algorithm 'OpenSSL MB/s' 'sliced MB/s' ratio kernel
if (($# > 0)); then
    for wanted; do
        measure "$wanted"
        ((rows > 0)) || fail "on this CPU the provider serves nothing that matches $wanted"
    done
else
    for wanted in "${USUAL_NAMES[@]}"; do
        # As a pattern, it matches no longer name.
        measure "${wanted%?}[${wanted: -1}]"
        ((rows > 0)) || echo "$wanted: skipped: the provider does not serve it on this CPU"
    done
fi
