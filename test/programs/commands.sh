#!/bin/bash
# The openssl commands: what we write, stock OpenSSL reads, and the reverse.
# shellcheck source=test/programs/common.sh
source "$(dirname "$0")/common.sh"

readonly FILE_BYTES=20011
readonly KEY=000102030405060708090a0b0c0d0e0f IV=f0f1f2f3f4f5f6f7f8f9fafb

# Only stock OpenSSL gets the legacy provider: the module must do without it.
providers=()

# openssl_as ours|stock LEAST_BYTES COMMAND OPTION...
openssl_as() {
    if [[ $1 == ours ]]; then
        as ours "$OPENSSL" "${@:3}" && witnessed "$2"
    else
        as stock "$OPENSSL" "$3" "${providers[@]}" "${@:4}"
    fi
}

# Each trip takes the writer's side, the reader's side, and a cipher.
enc_trip() {
    local options=("-$3" -pbkdf2 -iter 10 -pass pass:secret)

    openssl_as "$1" $FILE_BYTES enc "${options[@]}" -in file -out sealed &&
        openssl_as "$2" $FILE_BYTES enc -d "${options[@]}" -in sealed -out opened &&
        cmp file opened
}

cms_trip() {
    openssl_as "$1" $FILE_BYTES cms -encrypt -binary "-$3" -in file -out sealed cert.pem &&
        openssl_as "$2" $FILE_BYTES cms -decrypt -in sealed -inkey key.pem -recip cert.pem \
            -out opened &&
        cmp file opened
}

# The content's key is wrapped under one of the cipher's size.
cms_wrapping_trip() {
    local bits=${3:4:3} key

    key=(-secretkey "$(printf '%0*d' $((bits / 4)) 7)" -secretkeyid 01)
    openssl_as "$1" 16 cms -encrypt -binary -aes256 "${key[@]}" -in file -out sealed &&
        openssl_as "$2" 16 cms -decrypt "${key[@]}" -in sealed -out opened &&
        cmp file opened
}

pkcs12_trip() {
    openssl_as "$1" 400 pkcs12 -export -keypbe "$3" -certpbe "$3" -iter 10 -inkey key.pem \
        -in cert.pem -passout pass:secret -out sealed &&
        openssl_as "$2" 400 pkcs12 -in sealed -passin pass:secret -noenc -out opened &&
        sed -n '/^-----BEGIN/,/^-----END/p' opened | cmp - <(cat cert.pem key.pem)
}

# both_ways TRIP CIPHER [ITS_SPELLING_FOR_THE_COMMAND]
both_ways() {
    watch_cipher "$2" || return 0
    check "$1 with $2, written by us" "$1" ours stock "${3:-$2}"
    check "$1 with $2, read by us" "$1" stock ours "${3:-$2}"
}

same_mac() {
    local options=(-cipher "$watched" -macopt "hexkey:$KEY" -in file)

    openssl_as ours $((FILE_BYTES - 16)) mac "${options[@]}" -out our.mac "$@" &&
        openssl_as stock 0 mac "${options[@]}" -out stock.mac "$@" &&
        [[ -s our.mac ]] && cmp our.mac stock.mac
}

# mac CIPHER OPTION... NAME
mac() {
    watch_cipher "$1" || return 0
    check "mac ${*:2} with $1" same_mac "${@:2}"
}

# From 3.5 on, OpenSSL's random generator keeps to its own provider's AES.
random_files_differ() {
    local least=0

    [[ $("$OPENSSL" version) == 'OpenSSL 3.0.'* ]] && least=$FILE_BYTES
    openssl_as ours $least rand -out first $FILE_BYTES &&
        openssl_as ours $least rand -out second $FILE_BYTES &&
        (($(cmp -l first second | wc -l) > FILE_BYTES * 98 / 100))
}

# The module itself, named on the command line, with a query that nothing else can answer.
loads_without_configuration() {
    local options=(-aes-128-ctr -K "$KEY" -iv "$KEY" -in file)

    SLICED_CONSTANT_TIME=required as stock "$OPENSSL" enc -provider-path "$(dirname "$MODULE")" \
        -provider sliced -provider default -propquery provider=sliced "${options[@]}" -out sealed &&
        as stock "$OPENSSL" enc "${options[@]}" | cmp - sealed
}

# takes_opaque_key LEAST_BYTES CIPHER MANAGER OPTION...: as stock OpenSSL takes the plain one.
takes_opaque_key() {
    local options=("-$2" -iv "$KEY" -in file "${@:4}")

    as stock "$OPENSSL" enc "${options[@]}" -K "$KEY$KEY" -out sealed &&
        openssl_as ours "$1" enc "${options[@]}" -skeymgmt "$3" -skeyopt "hexraw-bytes:$KEY$KEY" \
            -out opaque && cmp opaque sealed
}

is_listed_as_active() {
    OPENSSL_CONF=direct.cnf "$OPENSSL" list -providers -verbose >providers.txt 2>warnings.txt &&
        [[ ! -s warnings.txt ]] && ! grep -i warning providers.txt &&
        grep -A4 '^  sliced$' providers.txt | grep 'status: active'
}

make_file file $FILE_BYTES
make_certificate -newkey ec -pkeyopt ec_paramgen_curve:P-256

check 'list -providers' is_listed_as_active
check 'enc with -provider' loads_without_configuration

for cipher in AES-128-CTR AES-256-CBC AES-192-CFB CAMELLIA-128-CBC CAMELLIA-256-OFB; do
    both_ways enc_trip $cipher
done
both_ways enc_trip DES-EDE3-CBC des3

for cipher in AES-256-CBC AES-128-GCM CAMELLIA-128-CBC DES-EDE3-CBC; do
    both_ways cms_trip $cipher
done

both_ways cms_wrapping_trip AES-128-WRAP
both_ways cms_wrapping_trip AES-256-WRAP

both_ways pkcs12_trip AES-256-CBC
both_ways pkcs12_trip CAMELLIA-128-CBC
both_ways pkcs12_trip DES-EDE3-CBC PBE-SHA1-3DES

mac AES-128-CBC CMAC
mac CAMELLIA-128-CBC CMAC
mac DES-EDE-CBC CMAC
mac AES-128-GCM -macopt hexiv:$IV GMAC

if watch_cipher AES-256-CTR; then
    check rand random_files_differ
fi

if [[ $("$OPENSSL" version) == 'OpenSSL 3.'* ]]; then
    skip "opaque keys: enc takes their bytes only from OpenSSL 4.0"
elif watch_cipher AES-256-CBC; then
    check 'an opaque key on our cipher' takes_opaque_key $FILE_BYTES AES-256-CBC AES
    SLICED_DECLINE=aria check "an opaque key on OpenSSL's" \
        takes_opaque_key 0 ARIA-256-CBC GENERIC-SECRET
    check 'an opaque key, with the default provider named' takes_opaque_key 0 AES-256-CBC AES \
        -propquery provider=default
fi

providers=(-provider legacy -provider default)
if as stock "$OPENSSL" list "${providers[@]}" -providers >/dev/null 2>&1; then
    both_ways enc_trip BF-CBC
    both_ways enc_trip DES-CBC
else
    skip "Blowfish and DES files: this OpenSSL has no legacy provider to write them"
fi
finish
