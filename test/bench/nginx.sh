#!/bin/bash
# nginx's bulk HTTPS throughput for each second of its own CPU time, kernel's share included, with
# and without the provider. Usage: nginx.sh BUILD_DIR [SECONDS_FOR_EACH_SUITE]
set -euo pipefail
export LC_ALL=C OPENSSL_CONF=/dev/null PATH=$PATH:/usr/sbin
unset SLICED_DISABLE SLICED_DECLINE SLICED_KERNELS SLICED_CONSTANT_TIME

# shellcheck source=test/bench/rounds.sh
source "$(dirname "$0")/rounds.sh"

readonly LARGE_BYTES=$((32 << 20)) SMALL_BYTES=$((2 << 20))
readonly ROW='%-32s %14s %14s %6s  %s\n'

fail() {
    echo "nginx.sh: $*" >&2
    exit 1
}

stop_servers() {
    local name

    for name in "${!pids[@]}"; do
        kill "${pids[$name]}" 2>/dev/null || true
        wait "${pids[$name]}" || true
        unset "pids[$name]"
    done
}

write_nginx_conf() {
    local name=$1

    cat >"$work/$name.conf" <<END
daemon off;
master_process off;
pid $work/$name.pid;
error_log $work/$name.log;
events {}
http {
    access_log off;
    client_body_temp_path $work/temp;
    proxy_temp_path $work/temp;
    fastcgi_temp_path $work/temp;
    uwsgi_temp_path $work/temp;
    scgi_temp_path $work/temp;
    server {
        listen 127.0.0.1:${ports[$name]} ssl;
        ssl_protocols TLSv1.2 TLSv1.3;
        ssl_ciphers ALL;
        ssl_certificate $work/cert.pem;
        ssl_certificate_key $work/key.pem;
        root $work/www;
    }
}
END
}

# Usage: start_server NAME VARIABLE=VALUE... nginx writes its pid only once it has the port.
start_server() {
    local name=$1 attempt

    shift
    for ((attempt = 0; attempt < 3; attempt++)); do
        ports[$name]=$((20000 + RANDOM % 10000))
        write_nginx_conf "$name"
        env "$@" nginx -p "$work" -e "$work/$name.log" -c "$work/$name.conf" &
        pids[$name]=$!
        for _ in {1..200}; do
            [[ ! -s $work/$name.pid ]] || return 0
            kill -0 "${pids[$name]}" 2>/dev/null || continue 2
            sleep 0.05
        done
        break
    done
    fail "nginx did not start: $(cat "$work/$name.log")"
}

cpu_ns() {
    cut -d' ' -f1 "/proc/${pids[$1]}/schedstat"
}

# Usage: download SERVER FILE. Checks what arrives, and prints MB for each second of CPU.
download() {
    local name=$1 file=$work/www/$2 before

    before=$(cpu_ns "$name")
    curl -q --silent --show-error --fail --max-time 30 --noproxy '*' --cacert "$work/cert.pem" \
        "${suite_options[@]}" "https://127.0.0.1:${ports[$name]}/$2" | cmp -s - "$file" ||
        fail "the $name server did not deliver the file intact"
    echo $(($(stat -c %s "$file") * 1000 / ($(cpu_ns "$name") - before)))
}

# Usage: measure SUITE ALGORITHM PORTABLE_KERNEL
measure() {
    local suite=$1 algorithm=$2 portable=$3 kernel rate deadline without with ratio

    kernel=$("$build/test/bench/bench" --csv --host-only --seconds 0.01 "$algorithm" 2>&1) ||
        [[ $kernel == *'nothing matches'* ]] || fail "$kernel"
    kernel=$(awk -F, -v name="$algorithm" '$1 == name { print $6 }' <<<"$kernel")
    if [[ -z $kernel ]]; then
        echo "$suite: skipped: the provider does not serve $algorithm on this CPU"
        return
    fi
    suite_options=(--tls-max 1.2 --ciphers "$suite")
    [[ $suite != TLS_* ]] || suite_options=(--tlsv1.3 --tls13-ciphers "$suite")

    start_server stock
    start_server sliced OPENSSL_CONF="$work/openssl.cnf"
    deadline=$((SECONDS + seconds))
    : >"$work/rounds"
    while [[ ! -s $work/rounds ]] || ((SECONDS < deadline)); do
        without=$(download stock large)
        with=$(download sliced large)
        echo "$without $with" >>"$work/rounds"
    done
    read -r ratio without with < <(median_round <"$work/rounds")

    # OpenSSL falls back in silence. Only if nginx runs our code can a slow kernel slow it down.
    start_server control OPENSSL_CONF="$work/openssl.cnf" SLICED_KERNELS="$portable"
    rate=$(download control small)
    ((2 * rate < without)) || fail "$portable does not slow nginx down, so it does not run us"
    stop_servers

    # shellcheck disable=SC2059 # ROW is a constant
    printf "$ROW" "$suite" "$without" "$with" "$ratio" "$kernel"
}

[[ $# -ge 1 && ${2-3} =~ ^[1-9][0-9]*$ ]] || fail "usage: nginx.sh BUILD_DIR [SECONDS_FOR_EACH_SUITE]"
[[ -e $1/sliced.so && -x $1/test/bench/bench ]] || fail "$1 holds no finished build"
for program in nginx curl openssl; do
    command -v "$program" >/dev/null || fail "$program is not installed"
done
[[ -r /proc/self/schedstat ]] || fail "this kernel has no /proc/PID/schedstat to give CPU time"
build=$(realpath "$1")
seconds=${2-3}

declare -A pids=() ports=()
work=$(mktemp -d)
trap 'stop_servers; rm -rf "$work"' EXIT
trap 'exit 1' INT TERM

mkdir "$work/www"
head -c "$LARGE_BYTES" /dev/urandom >"$work/www/large"
head -c "$SMALL_BYTES" /dev/urandom >"$work/www/small"
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj /CN=bench \
    -addext subjectAltName=IP:127.0.0.1 -keyout "$work/key.pem" -out "$work/cert.pem" \
    2>"$work/req.log" || fail "$(cat "$work/req.log")"
cat >"$work/openssl.cnf" <<END
openssl_conf = init
[init]
providers = providers
alg_section = algorithms
[providers]
sliced = sliced_section
default = default_section
[sliced_section]
module = $build/sliced.so
activate = 1
[default_section]
activate = 1
[algorithms]
default_properties = ?provider=sliced
END

echo "# $(nginx -v 2>&1), one process; MB sent for each second of its CPU time"
# shellcheck disable=SC2059 # ROW is a constant
printf "$ROW" suite 'without sliced' 'with sliced' ratio kernel
measure TLS_AES_128_GCM_SHA256 AES-128-GCM aes-portable
measure TLS_AES_256_GCM_SHA384 AES-256-GCM aes-portable
measure TLS_CHACHA20_POLY1305_SHA256 CHACHA20-POLY1305 chacha20-portable
measure ECDHE-ECDSA-CHACHA20-POLY1305 CHACHA20-POLY1305 chacha20-portable
measure ECDHE-ECDSA-CAMELLIA128-SHA256 CAMELLIA-128-CBC camellia-portable
