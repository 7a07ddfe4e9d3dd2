#!/bin/bash
# OpenSSH's default cipher: what the client receives for each second of its own CPU time, kernel's
# share included, with and without the provider. Usage, as root: ssh.sh BUILD_DIR [ROUNDS]
export LC_ALL=C
readonly ROUNDS=${2-15} FILE_BYTES=$((256 << 20))

# shellcheck source=test/bench/rounds.sh
source "$(dirname "$0")/rounds.sh"
set -- "${1:?usage: ssh.sh BUILD_DIR [ROUNDS]}/sliced.so" "$1/test/programs/witness.so"
# shellcheck source=test/programs/openssh.sh
source "$(dirname "$0")/../programs/openssh.sh"

# rate SIDE
rate() {
    local TIMEFORMAT='%3U %3S'

    { time fetch_by_ssh "$1" >/dev/null; } 2>times.log
    awk -v bytes=$FILE_BYTES 'END { print int(bytes / ($1 + $2) / 1e6) }' times.log
}

# The witness is slow, so it only shows beforehand that this client runs our kernel.
truncate -s $FILE_BYTES file
start_sshd stock
watch_cipher ChaCha20
fetch_by_ssh ours | cmp - file
witnessed $FILE_BYTES >/dev/null

for ((round = 0; round < ROUNDS; round++)); do
    without=$(rate stock)
    with=$(rate direct)
    echo "$without $with"
done >rounds
read -r ratio without with < <(median_round <rounds)
echo "# $(ssh -V 2>&1); MB received for each second of the client's CPU time"
echo "without sliced $without, with sliced $with, ratio $ratio, on $(awk 'END { print $2 }' witness.log)"
