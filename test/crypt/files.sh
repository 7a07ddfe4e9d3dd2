#!/bin/bash
# Where the output goes, and what is left when things go wrong.
# shellcheck source=test/crypt/common.sh
source "$(dirname "$0")/common.sh"

decrypt() {
    "$CRYPT" decrypt "${TWOFISH[@]}" "$@"
}

encrypt() {
    "$CRYPT" encrypt "${TWOFISH[@]}" "$@"
}

makes_a_private_file() {
    (umask 0 && decrypt text.pkcs7 -- '-new %s') && cmp -- '-new %s' text &&
        [[ $(stat -c %a -- '-new %s') == 600 ]]
}

replaces_a_file_behind_a_link() {
    mkdir elsewhere && cp noise elsewhere/old && chmod 4750 elsewhere/old && ln -s elsewhere/old link
    ((EUID != 0)) || chown 1:2 elsewhere/old
    local owner && owner=$(stat -c %u:%g elsewhere/old)
    decrypt text.pkcs7 link && [[ -L link ]] && cmp elsewhere/old text &&
        [[ $(stat -c '%a %u:%g' elsewhere/old) == "750 $owner" ]]
}

keeps_a_file_when_it_fails() {
    cp text precious && fails 1 'bad padding' decrypt noise precious && cmp precious text
}

keeps_a_read_only_file() {
    cp text locked && chmod a-w locked && fails 1 read-only encrypt noise locked && cmp locked text
}

# shellcheck disable=SC2094 # That is the mistake.
spares_its_input() {
    local same='same file as the input'

    cp text mine && ln mine hard && ln -s mine soft
    fails 1 "$same" encrypt mine mine && fails 1 "$same" encrypt mine hard &&
        fails 1 "$same" encrypt soft ./mine && fails 1 "$same" encrypt - soft <mine &&
        fails 1 "$same" encrypt mine >>mine && fails 1 "$same" encrypt mine /dev/stdout >>hard &&
        cmp mine text
}

spares_its_key() {
    fails 1 'same file as the key' encrypt text key.16 && cmp key.16 <(tail -c 16 noise)
}

appends_through_descriptors() {
    cp text log
    decrypt text.pkcs7 /dev/stdout >>log && decrypt text.pkcs7 /dev/fd/7 7>>log &&
        cat text text text | cmp - log
}

# shellcheck disable=SC2094 # That is the point.
replaces_a_file_that_is_open() {
    cp noise held
    fails 1 'bad padding' decrypt noise held 9<>held && cmp held noise &&
        decrypt text.pkcs7 held 9>>held && cmp held text
}

writes_to_a_named_pipe() {
    mkfifo pipe
    timeout 60 cmp pipe text &
    decrypt text.pkcs7 pipe && wait $! && [[ -p pipe ]]
}

reports_a_full_disk() {
    fails 1 'No space left' encrypt noise /dev/full && fails 1 'No space left' encrypt text >/dev/full &&
        (ulimit -f 300 && fails 1 'cannot write out: File too large' encrypt noise out)
}

# A large file is synced on the way too. An endless one shows that it then stops.
reports_a_failed_sync() {
    local input

    for input in text /dev/zero; do
        (ulimit -f $((1 << 20)) && fails 1 'cannot write out: Input/output error' \
            env LD_PRELOAD="$FAILING_SYNC" "$CRYPT" encrypt "${TWOFISH[@]}" $input out) || return 1
    done
}

reports_a_closed_pipe() {
    fails 1 'Broken pipe' encrypt /dev/zero > >(head -c 1 >/dev/null)
}

reports_closed_descriptors() {
    fails 1 'cannot write standard output' encrypt text >&- &&
        fails 1 'cannot read standard input' encrypt - out <&-
}

keeps_notes_out_of_the_output() {
    printf 'a\0' | encrypt --padding zero - noted 2>&- && (($(wc -c <noted) == 16))
}

reports_bad_paths() {
    ln -s nowhere dangling
    fails 1 'leads nowhere' encrypt text dangling && fails 1 'Is a directory' encrypt text . &&
        fails 1 'No such file' encrypt text nowhere/out && fails 1 'No such file' encrypt text '' &&
        fails 1 'cannot read \.: Is a directory' encrypt . out
}

has_written_a_piece() {
    [[ -n $(find . -name 'sliced-crypt-partial-*' -size +0 -perm 600) ]]
}

# interrupt ENV_OPTION SIGNAL: while it waits for more input. Prints its status.
interrupt() {
    local status=0

    rm -f slow && mkfifo slow
    env "$1" "$CRYPT" encrypt "${TWOFISH[@]}" slow out &
    server=$!
    { cat noise && await has_written_a_piece && [[ ! -e out ]] && kill "-$2" "$server"; } >slow
    wait "$server" || status=$?
    echo "$status"
}

cleans_up_after_signals() {
    local name

    for name in INT TERM HUP QUIT; do
        (($(interrupt --default-signal $name) == 128 + $(kill -l $name))) && is_tidy || return
    done
    (($(interrupt --ignore-signal=HUP HUP) == 0)) && rm out
}

streams_in_little_memory() {
    head -c 100M /dev/zero |
        (ulimit -d 40000 -s 1024 && "$CRYPT" encrypt --cipher SERPENT-128-CTR --key-file key.16 --iv $IV) |
        wc -c | grep -x $((100 << 20))
}

shows_progress_on_a_terminal() {
    script -qec "${CRYPT@Q} encrypt ${TWOFISH[*]} noise shown" /dev/null </dev/null |
        grep -E '^1\.0 MB \(25%\) at [0-9]+ MB/s'
}

# memory_after SECRET COMMAND...
memory_after() {
    REVERSED_SECRET=$(rev <<<"$1") LD_PRELOAD=$KEY_FINDER "${@:2}" 2>&1 >/dev/null | tail -n 1 || true
}

# AES's schedule starts with the key itself. The first search is the control.
wipes_its_secrets() {
    local key='sixteen byte key' aes=(--cipher AES-128-CBC --key-file key.text --iv "$IV")

    printf %s "$key" >key.text
    [[ $(memory_after "$key" "$CRYPT" "$key") == *'in memory' &&
        $(memory_after "$key" "$CRYPT" encrypt "${aes[@]}" noise) == *gone &&
        $(memory_after "$key" "$CRYPT" decrypt "${aes[@]}" noise) == *gone &&
        $(memory_after "$key" "$CRYPT" decrypt "${aes[@]}" --cipher AES-256-CBC noise) == *gone &&
        $(memory_after 'bytes of old' "$CRYPT" decrypt "${TWOFISH[@]}" text.pkcs7) == *gone ]]
}

for property in makes_a_private_file replaces_a_file_behind_a_link keeps_a_file_when_it_fails \
    keeps_a_read_only_file spares_its_input spares_its_key appends_through_descriptors \
    replaces_a_file_that_is_open reports_a_failed_sync \
    writes_to_a_named_pipe reports_a_full_disk reports_a_closed_pipe reports_closed_descriptors \
    keeps_notes_out_of_the_output reports_bad_paths cleans_up_after_signals streams_in_little_memory \
    wipes_its_secrets; do
    check $property $property
done
need_program script
check shows_progress_on_a_terminal shows_progress_on_a_terminal
finish
