#!/bin/bash
# The report's file: who writes to it, and what is refused.
ENCRYPTER=$(realpath "${4:?usage: $0 sliced.so witness.so sliced-check encrypter}")
# shellcheck source=test/programs/common.sh
source "$(dirname "$0")/../programs/common.sh"

# encrypt REPORT [CONFIGURATION]: 3 calls of 100 bytes, which no other provider could serve.
encrypt() {
    SLICED_REPORT=$1 "$ENCRYPTER" "${2-direct.cnf}" SERPENT-128-CTR 3 100 | grep -x sliced
}

# counts FILE CALLS
counts() {
    cat "$1" && awk -v calls="$2" '$2 == "SERPENT-128-CTR" && $3 ~ /^serpent-/ && $4 == "encrypt" &&
        $5 == 64 { made += $6; bytes += $8 } END { exit made != calls || bytes != 100 * calls }' "$1"
}

# refuses REPORT CAUSE: in one line, and the program goes on.
refuses() {
    encrypt "$1" 2>said && cat said && (($(wc -l <said) == 1)) && grep "^sliced: report: .*: $2" said
}

is_private_text_with_no_key() {
    (umask 0 && encrypt new) && counts new 3 && [[ $(stat -c %a new) == 600 ]] &&
        ! LC_ALL=C grep -a $'secret\\|[^\t -~]' new
}

adds_to_what_is_there() {
    printf 'notes with no line end' >old
    encrypt old && encrypt old && echo more >>old && encrypt old && counts old 9 &&
        [[ $(head -n 1 old) == 'notes with no line end' ]] && grep -x more old
}

does_not_grow_with_every_process() {
    local before

    encrypt busy && before=$(wc -c <busy)
    for _ in {1..8}; do encrypt busy & done
    wait
    counts busy 27 && (($(wc -c <busy) == before))
}

takes_the_setting_from_the_file() {
    { cat direct.cnf && printf '[sliced]\r\nreport = "my report, %%s"\r\n'; } >reporting.cnf
    encrypt '' reporting.cnf && encrypt /dev/null reporting.cnf && counts 'my report, %s' 3
}

keeps_a_programs_name_one_word() {
    (SLICED_REPORT=named exec -a $'#a b\n\e[2J\xff long long name' "$ENCRYPTER" direct.cnf \
        SERPENT-128-CTR 3 100) && counts named 3 && grep '^?a?b??\[2J??long ' named
}

refuses_links_and_pipes() {
    echo precious >target && ln -s target soft && ln -s absent dangling && mkfifo pipe
    refuses soft 'it is a symbolic link' && refuses dangling 'it is a symbolic link' &&
        ln target hard && refuses hard 'it has another hard link' &&
        refuses pipe 'it is not a regular file' && refuses . 'it is not a regular file' &&
        [[ $(<target) == precious && ! -e absent ]]
}

survives_a_file_that_cannot_be_written() {
    refuses $'no\e[2J/report' 'No such file' && grep -F 'no\x1b[2J' said &&
        (ulimit -f 8 && refuses small 'File too large')
}

is_ignored_with_privileges() {
    { cat direct.cnf && printf '[sliced]\nreport = from_file\n'; } >privileged.cnf
    SLICED_REPORT=from_variable ./privileged privileged.cnf SERPENT-128-CTR 1 1 |
        grep -x 'sliced, privileged' && [[ ! -e from_file && ! -e from_variable ]]
}

for property in is_private_text_with_no_key adds_to_what_is_there does_not_grow_with_every_process \
    takes_the_setting_from_the_file keeps_a_programs_name_one_word refuses_links_and_pipes \
    survives_a_file_that_cannot_be_written; do
    check $property $property
done
if ((EUID == 0)) && install -g 65534 -m 2755 "$ENCRYPTER" privileged &&
    [[ $(./privileged direct.cnf SERPENT-128-CTR 1 1) == *privileged ]]; then
    check is_ignored_with_privileges is_ignored_with_privileges
else
    skip 'a set-group-ID program: it takes root, and a folder that allows one'
fi
finish
