# shellcheck shell=bash
# What the tests of real programs share. Each takes the paths of sliced.so and witness.so, and uses
# the openssl program that OPENSSL names, if it names one.
set -euo pipefail

MODULE=$(realpath "${1:?usage: $0 sliced.so witness.so}")
WITNESS=$(realpath "${2:?usage: $0 sliced.so witness.so}")
readonly MODULE WITNESS OPENSSL=${OPENSSL:-openssl}
readonly SKIPPED_STATUS=77

passes=0 failures=0 skips=0
server='' watched='' policy=''

unset "${!SLICED_@}" OPENSSL_MODULES
PATH=$PATH:/usr/sbin:/sbin
folder=$(mktemp -d)
cd "$folder"

stop_server() {
    if [[ -n $server ]]; then
        kill "$server" 2>/dev/null || true
        wait "$server" || true
        server=''
    fi
}

trap 'stop_server; rm -rf "$folder"' EXIT
trap 'exit 1' INT TERM

write_configuration() {
    cat <<END
openssl_conf = init
[init]
providers = providers
alg_section = algorithms
[providers]
sliced = sliced
default = stock
[sliced]
module = $1
activate = 1
[stock]
activate = 1
[algorithms]
default_properties = ?provider=sliced
END
}

write_configuration "$MODULE" >direct.cnf
write_configuration "$WITNESS" >ours.cnf
sed '/^default = /d' direct.cnf >alone.cnf
: >stock.cnf

skip() {
    echo "SKIP $*"
    skips=$((skips + 1))
}

# check DESCRIPTION COMMAND...: shows the command's output only if it fails.
check() {
    if "${@:2}" >check.log 2>&1; then
        passes=$((passes + 1))
    else
        echo "FAIL $1"
        cat check.log
        failures=$((failures + 1))
    fi
}

finish() {
    echo "$passes checks held, $failures failed, $skips skipped"
    ((failures == 0)) || exit 1
    ((passes > 0)) || exit $((skips > 0 ? SKIPPED_STATUS : 1))
}

need_program() {
    if ! command -v "$1" >/dev/null; then
        skip "$1 is not installed"
        finish
    fi
}

# Alone, the module passes nothing on, so it has a kernel for all that it lists.
offered_under() {
    if [[ ! -f offered.$1 ]]; then
        OPENSSL_CONF=alone.cnf SLICED_CONSTANT_TIME=$1 "$OPENSSL" list -cipher-algorithms \
            -digest-algorithms -mac-algorithms -kdf-algorithms |
            grep '@ sliced$' >"offered.$1" || true
    fi
    grep -qiE " $2[, ]" "offered.$1"
}

# Makes an algorithm the one that the witness records. Where this CPU leaves it to the default
# provider, `required` brings it back. Fails, with a skip, if the module does not have it.
watch_cipher() {
    watched=$1
    for policy in standard required; do
        offered_under "$policy" "$watched" && return
    done
    skip "the module does not offer $watched"
    return 1
}

# become ours|stock COMMAND...: replaces this shell, so that a background job's id is the command's.
become() {
    if [[ $1 == ours ]]; then
        : >witness.log
        export WITNESS_MODULE=$MODULE WITNESS_CIPHER=$watched WITNESS_LOG=$folder/witness.log
        export SLICED_CONSTANT_TIME=$policy
    fi
    export OPENSSL_CONF=$folder/$1.cnf
    exec "${@:2}"
}

# as ours|stock COMMAND...
as() {
    (become "$@")
}

# Succeeds if our kernels took at least this many bytes since the last program of ours started.
witnessed() {
    awk -v least="$1" -v name="$watched" '
        { total += $3 }
        END { print "our " name " took " total + 0 " bytes"; exit total < least }' witness.log
}

# Runs a command until it succeeds, for up to twenty seconds, while the server lives.
await() {
    local try

    for ((try = 0; try < 2000; try++)); do
        "$@" && return
        kill -0 "$server" || return 1
        sleep 0.01
    done
    return 1
}

free_port() {
    perl -MIO::Socket::INET -e \
        'print IO::Socket::INET->new(LocalAddr => "127.0.0.1", Listen => 1)->sockport'
}

# make_file NAME BYTES: the same bytes on every run.
make_file() {
    local zeros=00000000000000000000000000000000

    head -c "$2" /dev/zero | as stock "$OPENSSL" enc -aes-128-ctr -K $zeros -iv $zeros >"$1"
}

# make_certificate OPTION...: key.pem and cert.pem, for 127.0.0.1.
make_certificate() {
    as stock "$OPENSSL" req -x509 "$@" -noenc -keyout key.pem -out cert.pem -days 2 \
        -subj /CN=test -addext subjectAltName=IP:127.0.0.1 2>req.log
}

need_program "$OPENSSL"
if ! offered_under required AES-128-CTR; then
    echo "FAIL $OPENSSL does not load $MODULE"
    exit 1
fi
