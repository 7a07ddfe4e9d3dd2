# shellcheck shell=bash
# A real sshd on 127.0.0.1 that sends the file called `file`, and its client.
# shellcheck source=test/programs/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

readonly EMPTY_ROOT=/run/sshd # built into Debian's sshd, and made by its service

need_program sshd
need_program ssh
if ((EUID != 0)); then
    skip "sshd: it separates its privileges only as root"
    finish
fi
if [[ ! -d $EMPTY_ROOT ]]; then
    mkdir -m 755 $EMPTY_ROOT
    trap 'stop_server; rm -rf "$folder"; rmdir $EMPTY_ROOT' EXIT
fi

write_sshd_configuration() {
    cat <<END
ListenAddress 127.0.0.1:$port
HostKey $folder/host_key
AuthorizedKeysFile $folder/user_key.pub
PidFile none
StrictModes no
AuthenticationMethods publickey
PermitRootLogin prohibit-password
PermitUserRC no
DisableForwarding yes
ForceCommand cat $folder/file
Ciphers +aes128-cbc
MACs hmac-sha2-256
LogLevel DEBUG3
END
}

# start_sshd SIDE VARIABLE=VALUE...
start_sshd() {
    port=$(free_port)
    write_sshd_configuration >sshd_config
    echo "[127.0.0.1]:$port $(<host_key.pub)" >known_hosts
    : >server.log
    become "$1" env "${@:2}" "$(command -v sshd)" -D -f sshd_config -E "$folder/server.log" &
    server=$!
    await grep -q 'Server listening' server.log || { cat server.log && return 1; }
}

# fetch_by_ssh SIDE OPTION...
fetch_by_ssh() {
    as "$1" timeout 60 ssh -F none -T -n -p "$port" -i user_key -o BatchMode=yes \
        -o IdentitiesOnly=yes -o IdentityAgent=none -o UserKnownHostsFile=known_hosts \
        -o GlobalKnownHostsFile=none "${@:2}" root@127.0.0.1
}

for key in host_key user_key; do
    as stock ssh-keygen -q -t ed25519 -N '' -f $key
done
