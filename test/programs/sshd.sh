#!/bin/bash
# A real sshd, whose child runs the cipher in a chroot and under seccomp until the user has logged in.
# shellcheck source=test/programs/openssh.sh
source "$(dirname "$0")/openssh.sh"

readonly FILE_BYTES=300001

# download OPTION...: the witness must have seen two processes, the sandboxed one and the session's.
download() {
    local pipe=$folder/$watched.pipe

    # The sandboxed child may write to no file, so the witness gets a pipe, which this shell keeps
    # open. Each has its own, since the last session may still be writing.
    mkfifo "$pipe"
    exec {holder}<>"$pipe"
    start_sshd ours WITNESS_LOG="$pipe" || return 1
    fetch_by_ssh stock "$@" >response || tail server.log
    dd of=witness.log iflag=nonblock status=none <&"$holder" 2>/dev/null || true
    cmp response file && grep 'attaching seccomp filter' server.log && witnessed $FILE_BYTES &&
        (($(cut -d' ' -f1 witness.log | sort -u | wc -l) == 2))
}

# over CIPHER OPTION...
over() {
    watch_cipher "$1" || return 0
    check "sshd with $*" download "${@:2}"
    stop_server
}

download_by_our_client() {
    start_sshd stock && fetch_by_ssh ours | cmp - file && witnessed $FILE_BYTES
}

make_file file $FILE_BYTES

over AES-256-GCM -c aes256-gcm@openssh.com
over AES-128-CTR -c aes128-ctr
over AES-128-CBC -c aes128-cbc

# OpenSSH's default, chacha20-poly1305@openssh.com, has a Poly1305 of its own.
over ChaCha20
if watch_cipher ChaCha20; then
    check "ssh with its default cipher" download_by_our_client
fi
finish
