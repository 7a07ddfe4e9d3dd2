# shellcheck shell=bash disable=SC2034,SC2154 # It shares variables with common.sh.
# What must hold of an installation, however it was made. Source this after programs/common.sh.
# It lies under a temporary root, so the tests use copies of its configuration with the root added,
# and with an empty file for the machine's own.

readonly TRANSFER_BYTES=70001

root='' prefix='' installed_module=''

# A configuration as distributions ship it, with a TLS policy that including ours must not lose.
write_system_configuration() {
    cat <<END
openssl_conf = openssl_init
config_diagnostics = 1
[openssl_init]
ssl_conf = ssl_sect
[ssl_sect]
system_default = system_default_sect
[system_default_sect]
Ciphersuites = TLS_AES_128_GCM_SHA256
.include $folder/rooted/sliced.cnf
[sliced]
constant-time = required
END
}

has_every_file() {
    local file

    ls "$installed_module" || return
    for file in bin/sliced-{check,crypt,switch} share/sliced/{sliced,try}.cnf \
        share/doc/sliced/{configuring.md,ciphers.py} share/man/man1/sliced-{check,crypt,switch}.1 \
        share/man/man7/provider-sliced.7; do
        ls "$root$prefix/$file"* || return
    done
}

has_a_header_that_stands_alone() {
    # shellcheck disable=SC2046 # The flags are several words.
    "${CC:-cc}" -Wall -Werror -fsyntax-only $(pkg-config --cflags libcrypto) -x c - \
        -include "$root$prefix/include/sliced.h" <<<'struct sliced_job job;'
}

activates_nothing() {
    ! find "$root" -name '*.cnf' ! -path "$root$prefix/share/sliced/*" | grep . &&
        [[ ! -e $root/etc ]]
}

has_clean_manual_pages() {
    local page

    for page in "$root$prefix"/share/man/man?/*; do
        gzip -cdf "$page" | tee page | groff -man -ww -z 2>&1 | grep . && return 1
        grep -E '@[a-z]+@' page && return 1
    done
    [[ -s page ]]
}

passes_its_check() {
    OPENSSL_CONF=$1 "$root$prefix/bin/sliced-check" | tee report.txt &&
        grep -E '^serpent .* sliced +serpent-' report.txt
}

switches_on_and_off() {
    : >switched.cnf
    "$root$prefix/bin/sliced-switch" on --all switched.cnf && grep -F "$installed_module" switched.cnf &&
        passes_its_check switched.cnf && "$root$prefix/bin/sliced-switch" off switched.cnf &&
        [[ ! -s switched.cnf ]]
}

# With no configuration, and on Twofish's first published vector, which no other provider has.
opens_old_data() {
    head -c 16 /dev/zero |
        "$root$prefix/bin/sliced-crypt" encrypt --cipher twofish-128-ecb --padding none \
            --key-file <(head -c 16 /dev/zero) | od -An -tx1 | tr -d ' ' |
        grep -x 9f589f5cf6122c32b6bfec2f2ae8c35a
}

# The machine's file is where this OpenSSL looks for it.
includes_the_machines_file() {
    grep -Fx ".include \"$("$OPENSSL" version -d | cut -d'"' -f2)/openssl.cnf\"" "$root$prefix/share/sliced/try.cnf"
}

# No other provider has Serpent.
runs_speed() {
    OPENSSL_CONF=rooted/try.cnf "$OPENSSL" speed -mr -seconds 1 -bytes 16384 -evp serpent-128-ctr |
        grep -E '^\+F:[0-9]+:SERPENT-128-CTR:[1-9]'
}

# The server's module is behind the witness. Its policy picks a suite that the client would not.
serve_with_snippet() {
    watched=AES-128-GCM
    : >witness.log
    : >server.log
    sed "s|^constant-time|module = $WITNESS\n&|" system.cnf >witnessed.cnf
    WITNESS_MODULE=$installed_module WITNESS_CIPHER=$watched WITNESS_LOG=witness.log \
        OPENSSL_CONF=witnessed.cnf "$OPENSSL" s_server -accept 127.0.0.1:0 -naccept 1 -WWW \
        -key key.pem -cert cert.pem >server.log 2>&1 &
    server=$!
    await grep -q '^ACCEPT 127.0.0.1:[0-9]' server.log
}

transfers_over_tls() {
    serve_with_snippet || { cat server.log && return 1; }
    printf 'GET /file HTTP/1.0\r\n\r\n' |
        as stock timeout 60 "$OPENSSL" s_client -connect "$(sed -n 's/^ACCEPT //p' server.log)" \
            -quiet -CAfile cert.pem -verify_return_error >response || true
    stop_server
    tail -c $TRANSFER_BYTES response | cmp - file && witnessed $TRANSFER_BYTES
}

# check_installation LABEL ROOT PREFIX MODULE_FOLDER
check_installation() {
    local file property

    root=$2 prefix=$3 installed_module=$2$4/sliced.so
    mkdir -p rooted
    for file in sliced.cnf try.cnf; do
        sed "s|^module = \"|&$root|; s|^\.include .*|.include $folder/stock.cnf|" \
            "$root$prefix/share/sliced/$file" >rooted/$file || true
    done
    write_system_configuration >system.cnf
    for property in has_every_file has_a_header_that_stands_alone activates_nothing runs_speed \
        transfers_over_tls switches_on_and_off opens_old_data includes_the_machines_file; do
        check "$1: $property" $property
    done
    check "$1: the complete file" passes_its_check rooted/try.cnf
    check "$1: the snippet" passes_its_check system.cnf
    if groff -man </dev/null >/dev/null 2>&1; then
        check "$1: manual pages" has_clean_manual_pages
    else
        skip "$1: manual pages: groff is not installed"
    fi
}

make_certificate -newkey ec -pkeyopt ec_paramgen_curve:P-256
make_file file $TRANSFER_BYTES
