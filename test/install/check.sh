#!/bin/bash
# sliced-check: what it shows when all is well, and each of its diagnoses.
# shellcheck disable=SC2016 # The variables in single quotes are jq's.
: "${5:?usage: $0 sliced.so witness.so sliced-check running_program third_party.so}"
CHECK=$(realpath "$3") RUNNING_PROGRAM=$(realpath "$4") THIRD_PARTY=$(realpath "$5")
# shellcheck source=test/programs/common.sh
source "$(dirname "$0")/../programs/common.sh"

need_program jq

# run_check STATUS FILE OPTION...: leaves report.json, which a strict parser has accepted.
run_check() {
    local status=0

    OPENSSL_CONF=$2 "$CHECK" --json "${@:3}" >report.json || status=$?
    cat report.json
    perl -MJSON::PP -0777 -ne 'decode_json($_)' report.json && ((status == $1))
}

holds() {
    jq -e "$@" report.json
}

edited() {
    sed -E "$1" direct.cnf >edited.cnf
    echo edited.cnf
}

is_healthy() {
    run_check 0 "$@" && holds '.ok and .problems == [] and .known_answers > 0'
}

# diagnoses CODE WORDS FILE: the problem has that code and says those words, as JSON and as text.
diagnoses() {
    local status=0

    run_check 1 "$3" || return
    holds --arg code "$1" --arg words "$2" \
        '(.ok | not) and .problems[0].code == $code and (.problems[0].message | contains($words))' ||
        return
    OPENSSL_CONF=$3 "$CHECK" >report.txt || status=$?
    ((status == 1)) && grep -aF "PROBLEM ($1): " report.txt | grep -aF -- "$2" &&
        ! grep '^OK' report.txt
}

with() {
    (export "${1?}" && "${@:2}")
}

shows_versions_and_features() {
    local version features

    version=$("$OPENSSL" version | cut -d' ' -f2)
    features=$(OPENSSL_CONF=direct.cnf "$OPENSSL" list -providers -verbose |
        sed -nE 's/.*features: (none)?([^;]*);.*/\2/p')
    is_healthy direct.cnf && holds --arg version "$version" --arg features "$features" \
        '.openssl == $version and (.features | join(" ")) == $features and
         .configuration == "direct.cnf" and .sliced != null'
}

# The provider's own list of families, from its complaint about an unknown one.
families() {
    OPENSSL_CONF=direct.cnf SLICED_DECLINE=x "$OPENSSL" list -providers 2>&1 |
        sed -n 's/.*the choices are //p' | tr -d ' ' | sed -E 's/,(legacy|extra|all)\b//g'
}

shows_every_family() {
    with SLICED_CONSTANT_TIME=required is_healthy direct.cnf && holds --arg families "$(families)" \
        '[.algorithms[] | select(.provider == "sliced")] as $ours |
         ($ours | map(.family) | unique) == ($families | split(",") | sort) and
         all($ours[]; .constant_time == true and .kernel != null)'
}

# row_holds NAME CONDITION
row_holds() {
    holds ".algorithms[] | select(.name == \"$1\") | $2"
}

shows_a_named_kernel() {
    with SLICED_KERNELS=twofish-portable is_healthy direct.cnf &&
        row_holds TWOFISH-256-CTR '.kernel == "twofish-portable"'
}

shows_a_table_kernel_as_such() {
    with SLICED_KERNELS=twofish-table-3way is_healthy direct.cnf &&
        row_holds TWOFISH-256-CTR '.kernel == "twofish-table-3way" and .constant_time == false'
}

shows_declined_families() {
    with SLICED_DECLINE=aes,serpent is_healthy direct.cnf &&
        row_holds AES-128-CTR '.provider != null and .kernel == null' &&
        row_holds SERPENT-256-CTR '.provider == null'
}

# The portable reference is far slower than OpenSSL, so the two rates cannot be confused.
measures_both_sides() {
    with SLICED_KERNELS=aes-portable is_healthy direct.cnf --speed &&
        row_holds AES-128-CTR '.mb_per_s > 0 and .openssl_mb_per_s > 2 * .mb_per_s' &&
        row_holds SERPENT-256-CTR '.mb_per_s > 0 and .openssl_mb_per_s == null'
}

times_before_activation() {
    install -D "$CHECK" trial/check/sliced-check
    ln -s "$MODULE" trial/sliced.so
    CHECK=trial/check/sliced-check with SLICED_KERNELS=des-portable run_check 1 stock.cnf --speed &&
        holds '[.problems[].code] == ["not-activated"] and .known_answers > 0' || return
    for name in DES-EDE3-ECB DES-EDE3-CBC; do
        row_holds $name '.provider == "default" and .kernel == null and
            .timed_kernel == "des-portable" and .mb_per_s > 0 and .openssl_mb_per_s > .mb_per_s' || return
    done
}

# Once it has started, the random generator may have settled who serves its own cipher.
agrees_with_a_running_program() {
    local provider

    provider=$(OPENSSL_CONF=direct.cnf "$RUNNING_PROGRAM" AES-256-CTR) && is_healthy direct.cnf &&
        row_holds AES-256-CTR ".provider == \"$provider\""
}

# As with an algorithm that the provider passes on. One is among the usual rows, and one is not.
takes_no_kernel_for_openssls_code() (
    write_configuration "$THIRD_PARTY" >posing.cnf
    export POSE_AS_SLICED=MISTY1-CTR
    diagnoses bad-setting 'nothing is left' posing.cnf && holds '.problems | length == 1' &&
        row_holds MISTY1-CTR '.provider == "sliced" and .kernel == null' &&
        grep -F "sliced    (OpenSSL's code)" report.txt &&
        POSE_AS_SLICED=RC9 run_check 1 posing.cnf && holds 'all(.algorithms[]; .name != "RC9")'
)

prints_for_people() {
    OPENSSL_CONF=direct.cnf SLICED_KERNELS=aes-portable "$CHECK" --speed | tee report.txt &&
        grep -E '^aes +AES-128-CTR +sliced +aes-portable +yes +[0-9]+ +[0-9]+ +[0-9.]+x$' report.txt &&
        grep -x 'OK: sliced is in use.' report.txt
}

explains_its_options() {
    local status=0

    "$CHECK" --help >help.txt && grep -e --speed help.txt && grep -e --json help.txt || return
    "$CHECK" --sped 2>error.txt || status=$?
    ((status == 2)) && grep -F '"--sped"' error.txt
}

escapes_any_path() {
    run_check 1 $'no "such"\\\t\xc3\xa9\xff\xed\xa0\x80\xc3' &&
        holds '.configuration == "no \"such\"\\\t\u00e9\ufffd\ufffd\ufffd\ufffd\ufffd"'
}

# The first words of pi, with which every Blowfish key schedule starts.
damage_blowfish() {
    perl -0777 -pe 'BEGIN { $pi = pack "L2", 0x243f6a88, 0x85a308d3 } s/\Q$pi\E/whatever/g' \
        "$MODULE" >damaged-sliced.so
    write_configuration "$folder/damaged-sliced.so" >damaged.cnf
}

# weakens LOSS LINE...: after those lines come ones that load sliced by replacing what was there.
weakens() {
    { sed 1d direct.cnf && printf '%s\n' '[sliced_node]' 'providers = providers' '[default]' \
        'nodejs_conf = sliced_node'; } >replacing.cnf
    printf '%s\n' 'openssl_conf = init' "${@:2}" '.include replacing.cnf' >weakened.cnf
    check "$1, lost by an include" diagnoses weakened-policy "$1" weakened.cnf
    sed -i '$d' weakened.cnf
    cat replacing.cnf >>weakened.cnf
    check "$1, lost in the file" diagnoses weakened-policy "$1" weakened.cnf
}

for property in shows_versions_and_features shows_every_family shows_a_named_kernel \
    shows_declined_families measures_both_sides prints_for_people explains_its_options \
    escapes_any_path times_before_activation agrees_with_a_running_program \
    takes_no_kernel_for_openssls_code; do
    check $property $property
done
if OPENSSL_CONF=direct.cnf "$OPENSSL" list -providers -verbose | grep 'features: sse2' >/dev/null; then
    check 'a table kernel' shows_a_table_kernel_as_such
else
    skip 'a kernel that is not constant-time: a portable build has none'
fi
check 'another name for the provider' is_healthy "$(edited 's/^sliced = /fast = /')"
check 'a module found by OPENSSL_MODULES' with "OPENSSL_MODULES=$(dirname "$MODULE")" \
    is_healthy "$(edited '/^module/d')"

check 'no file' diagnoses bad-configuration 'No such file' absent.cnf
check 'an empty OPENSSL_CONF' diagnoses bad-configuration 'OPENSSL_CONF is empty' ''
check 'a syntax error' diagnoses bad-configuration 'line 9' "$(edited 's/^module =/module/')"
check 'a missing section' diagnoses bad-configuration 'section that [init] and [providers] name' \
    "$(edited 's/^\[providers\]/&\nfirst = nowhere/')"
check 'a line that OpenSSL stops at' diagnoses bad-configuration '"ssl_conf" in [init] names [gone]' \
    "$(edited 's/^alg_section.*/&\nssl_conf = gone/')"
check 'no first section' diagnoses bad-configuration 'names [gone]' "$(edited 's/= init/= gone/')"
check 'an empty file' diagnoses not-activated 'Run "sliced-switch on stock.cnf"' stock.cnf
check 'no entry' diagnoses not-activated 'sliced-switch on' "$(edited '/^sliced =/d')"
check 'no activate' diagnoses not-activated '"activate = 1" in [sliced]' "$(edited '/^module/{n;d}')"
check 'a wrong path' diagnoses module-not-found '/nowhere/sliced.so' \
    "$(edited 's|^module.*|module = /nowhere/sliced.so|')"
check 'no path' with "OPENSSL_MODULES=$folder" diagnoses module-not-found "$folder/sliced.so" \
    "$(edited '/^module/d')"
check 'a file that is no module' diagnoses module-not-found "$folder/direct.cnf" \
    "$(edited "s|^module.*|module = $folder/direct.cnf|")"
check 'no properties' diagnoses no-preference '?provider=sliced' "$(edited '/^alg_section/d')"
check 'another preference' diagnoses no-preference '"?provider=default"' \
    "$(edited 's/provider=sliced/provider=default/')"
check 'a misspelt preference' diagnoses no-preference '"?provider=slice"' \
    "$(edited 's/provider=sliced/provider=slice/')"
check 'no question mark' diagnoses strict-preference 'with the "?"' "$(edited 's/\?//')"
check 'no default provider' diagnoses no-default-provider 'in [providers]' \
    "$(edited '/^default =/d')"
check 'an idle default provider' diagnoses no-default-provider 'activate = 1' \
    "$(edited '/^\[stock/{n;d}')"
check 'an unknown value' diagnoses bad-setting 'decline: unknown value "rc4"' \
    "$(edited 's/^\[sliced\]/&\ndecline = rc4/')"
check 'an unknown value in the environment' with SLICED_DISABLE=mmx \
    diagnoses bad-setting 'SLICED_DISABLE: unknown value "mmx"' direct.cnf
check 'the key tuning' is_healthy "$(edited 's/^\[sliced\]/&\ntuning = generic/')"
check 'the profile is shown' holds '.tuning == "generic, from other CPUs"'
check 'an unknown key' diagnoses bad-setting 'unknown key "constant_time"' \
    "$(edited 's/^\[sliced\]/&\nconstant_time = required/')"
check 'everything declined' with "SLICED_DECLINE=$(families)" \
    diagnoses bad-setting 'nothing is left' direct.cnf
check 'FIPS properties' diagnoses no-preference 'Leave it so' "$(edited 's/\?provider=sliced/fips=yes,&/')"

weakens 'the property fips=yes' '[init]' 'alg_section = algorithms' '[algorithms]' 'fips_mode = yes'
weakens 'the property fips=yes' '[init]' 'alg_section = other' '[other]' 'default_properties = FIPS = "yes"'
weakens 'the property provider!=legacy' '[init]' 'alg_section = algorithms' '[algorithms]' \
    'default_properties = provider!=legacy'
weakens 'the provider legacy' '[init]' 'providers = other' '[other]' 'default = on' 'legacy = on' \
    '[on]' 'activate = 1'
weakens 'for Node, ssl_conf = ssl' 'nodejs_conf = node' '[node]' 'ssl_conf = ssl'
printf '%s\n' 'openssl_conf = init' '[init]' 'providers = providers' '[providers]' 'base = on' \
    '[on]' 'activate = 1' '.include replacing.cnf' >weakened.cnf
check 'a default provider that was left out' diagnoses weakened-policy 'absence of the default' \
    weakened.cnf
check "a file's own change of mind" is_healthy \
    "$(edited 's/^\[init\]/&\nalg_section = other\nalg_section = stock\n[other]\nfips_mode = yes\n&/')"
damage_blowfish
check 'a wrong answer' diagnoses wrong-answer BF-ECB damaged.cnf
finish
