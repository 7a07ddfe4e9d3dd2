#!/bin/bash
# sliced-check --run, on programs that know nothing of it.
# shellcheck disable=SC2016 # The variables in single quotes are for the programs.
CHECK=$(realpath "${3:?usage: $0 sliced.so witness.so sliced-check encrypter}")
ENCRYPTER=$(realpath "$4")
# shellcheck source=test/programs/common.sh
source "$(dirname "$0")/../programs/common.sh"

readonly KEY=000102030405060708090a0b0c0d0e0f
readonly ENCRYPT=("$OPENSSL" enc -camellia-128-ctr -K "$KEY" -iv "$KEY")

export TMPDIR=$folder/temporary OPENSSL_CONF=policy.cnf SLICED_CONSTANT_TIME=required
mkdir "$TMPDIR"
chmod a+x .
printf '%s\n' 'openssl_conf = init' '[init]' 'ssl_conf = ssl' '[ssl]' 'system_default = tls' '[tls]' \
    'Ciphersuites = TLS_AES_128_GCM_SHA256' >policy.cnf
make_file file 100000

# ends_with STATUS PROGRAM ARG...: leaves `output` and `said`, and nothing temporary.
ends_with() {
    local status=0

    "$CHECK" --run "${@:2}" >output 2>said || status=$?
    cat said
    ((status == $1)) && [[ -z $(ls -A "$TMPDIR") ]]
}

# shows ALGORITHM ACTION AWK_CONDITION
shows() {
    awk -v name="$1" -v action="$2" "\$1 == name && \$2 == action && $3 { found = 1 } END { exit !found }" said
}

passes_everything_through() {
    ends_with 0 "${ENCRYPT[@]}" <file && as stock "${ENCRYPT[@]}" <file | cmp - output &&
        shows CAMELLIA-128-CTR encrypt '$4 == 100000 && $(NF - 1) ~ /^camellia-/ && $NF ~ /^-?[0-9]/' &&
        shows CAMELLIA-128-CTR key '$3 == 1' &&
        ends_with 7 -- sh -c 'printf "%s|" "$@"; exit 7' - --json '' 'a b' &&
        [[ $(<output) == '--json||a b|' ]]
}

# The portable reference is far slower than OpenSSL, so the sign cannot be mistaken.
tells_of_a_loss() {
    SLICED_KERNELS=camellia-portable ends_with 0 "${ENCRYPT[@]}" <file &&
        shows CAMELLIA-128-CTR encrypt '$(NF - 1) == "camellia-portable" && $NF < 0' &&
        grep 'sliced costs about' said
}

adds_up_what_a_script_starts() {
    ends_with 0 sh -c 'cd / && "$@" </dev/null -in "$OLDPWD/file" && exec "$@" -d' - "${ENCRYPT[@]}" <file &&
        shows CAMELLIA-128-CTR encrypt '$4 == 100000' && shows CAMELLIA-128-CTR decrypt '$4 == 100000' &&
        shows CAMELLIA-128-CTR key '$3 == 2'
}

keeps_the_policy() {
    local before

    before=$(<policy.cnf)
    ends_with 0 "$OPENSSL" ciphers -s -tls1_3 && [[ $(<output) == TLS_AES_128_GCM_SHA256 ]] &&
        ends_with 1 sh -c 'exec "$0" "$OPENSSL_CONF" BF-CBC 1 8' "$ENCRYPTER" &&
        grep 'loaded sliced, and used none' said && [[ $(<policy.cnf) == "$before" ]]
}

leaves_a_fips_machine_alone() {
    printf '%s\n' 'openssl_conf = a' '[a]' 'alg_section = b' '[b]' 'default_properties = fips=yes' >fips.cnf
    OPENSSL_CONF=fips.cnf ends_with 125 touch ran && grep FIPS said && [[ ! -e ran ]]
}

takes_a_file_that_is_on_or_missing() {
    sed '1a nodejs_conf = init' direct.cnf >on.cnf
    OPENSSL_CONF=on.cnf ends_with 0 sh -c '"$@" 1 5000 && "$@" 3 10' - "$ENCRYPTER" on.cnf \
        SERPENT-128-CTR && shows SERPENT-128-CTR encrypt '/ 4 +5030 +10 .75%., 5000 .25%. .* -$/' &&
        OPENSSL_CONF=missing.cnf ends_with 0 "${ENCRYPT[@]}" <file && shows CAMELLIA-128-CTR key 1
}

# copy_has_mode ORIGINAL MODE
copy_has_mode() {
    OPENSSL_CONF=$1 ends_with 0 sh -c 'stat -c %a "$OPENSSL_CONF"' && [[ $(<output) == "$2" ]]
}

shows_the_configuration_to_no_one_new() {
    install -m 600 policy.cnf private.cnf && install -D -m 644 policy.cnf closed/open.cnf &&
        chmod 700 closed && copy_has_mode private.cnf 600 && copy_has_mode closed/open.cnf 600
}

times_a_mac_and_a_kdf() {
    ends_with 0 sh -c '"$0" mac -digest SHA512 -macopt key:k -in file HMAC && "$0" kdf -keylen 32 \
        -kdfopt digest:SHA1 -kdfopt pass:p -kdfopt salt:s -kdfopt iter:3000 PBKDF2' "$OPENSSL" &&
        shows HMAC hash '$4 == 100000 && $(NF - 1) ~ /^sha512-/ && $NF ~ /^-?[0-9]/' &&
        shows PBKDF2 derive '$4 == 32 && $(NF - 1) ~ /^sha1-/ && $NF ~ /^-?[0-9]/'
}

says_when_it_was_never_loaded() {
    ends_with 0 true && grep 'true never loaded sliced' said
}

says_why_a_program_did_not_start() {
    ends_with 127 $'no\e[2Jsuch' && grep -F 'cannot run no\x1b[2Jsuch: No such file' said &&
        ends_with 126 ./file && ends_with 125 && TMPDIR=nowhere ends_with 125 true 2>/dev/null &&
        grep 'cannot write nowhere' said
}

dies_as_the_program_did() {
    perl -e 'exit((system(@ARGV) & 127) != 10)' "$CHECK" --run sh -c 'kill -USR1 $$'
}

passes_a_signal_on() {
    local status=0

    "$CHECK" --run sh -c '"$@" <file >sealed; : >ready; exec sleep 600' - "${ENCRYPT[@]}" 2>said &
    server=$!
    await test -e ready && kill -TERM "$server"
    wait "$server" || status=$?
    ((status == 128 + 15)) && shows CAMELLIA-128-CTR encrypt '$4 == 100000' && [[ -z $(ls -A "$TMPDIR") ]]
}

keeps_its_files_for_a_daemon() {
    "$CHECK" --run sh -c 'sleep 600 >/dev/null 2>&1 & echo $!' >daemon.pid 2>said
    kill "$(<daemon.pid)" && grep "left processes running.* $TMPDIR/sliced-run-" said &&
        rm "$TMPDIR"/sliced-run-*/openssl.cnf && rm -r "$TMPDIR"/sliced-run-*
}

# Under root, the worker is another user's.
counts_an_nginx_worker() {
    local port

    port=$(free_port)
    make_certificate -newkey ec -pkeyopt ec_paramgen_curve:P-256
    chmod a+r file
    cat >nginx.conf <<END
daemon off; pid nginx.pid; events {}
http {
    access_log off;
    $(printf '%s_temp_path spool; ' client_body proxy fastcgi uwsgi scgi)
    server { listen 127.0.0.1:$port ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem; root .;
             ssl_protocols TLSv1.3; }
}
END
    "$CHECK" --run nginx -p "$folder" -e error.log -c nginx.conf 2>said &
    server=$!
    await test -s nginx.pid && as stock curl --disable --silent --show-error --max-time 60 \
        --noproxy '*' --cacert cert.pem "https://127.0.0.1:$port/file" >response
    stop_server
    cat said && cmp response file && shows AES-128-GCM encrypt '$4 > 100000 && $NF ~ /^-?[0-9]/'
}

for property in passes_everything_through tells_of_a_loss adds_up_what_a_script_starts keeps_the_policy \
    leaves_a_fips_machine_alone takes_a_file_that_is_on_or_missing shows_the_configuration_to_no_one_new \
    says_when_it_was_never_loaded says_why_a_program_did_not_start dies_as_the_program_did \
    times_a_mac_and_a_kdf passes_a_signal_on keeps_its_files_for_a_daemon; do
    check $property $property
done
need_program nginx
need_program curl
check counts_an_nginx_worker counts_an_nginx_worker
finish
