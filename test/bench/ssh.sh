#!/bin/bash
# OpenSSH's default cipher: what the client receives for each second of its own CPU time, kernel's
# share included, with and without the provider. Usage, as root: ssh.sh BUILD_DIR [ROUNDS]
export LC_ALL=C
readonly ROUNDS=${2-5} FILE_BYTES=$((256 << 20))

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

declare -A best=([stock]=0 [direct]=0)
for ((round = 0; round < ROUNDS; round++)); do
    for side in stock direct; do
        speed=$(rate $side)
        ((speed < best[$side])) || best[$side]=$speed
    done
done
echo "# $(ssh -V 2>&1); MB received for each second of the client's CPU time"
awk -v without="${best[stock]}" -v with="${best[direct]}" 'END {
    printf "without sliced %d, with sliced %d, ratio %.2f, on %s\n", without, with, with / without, $2
}' witness.log
