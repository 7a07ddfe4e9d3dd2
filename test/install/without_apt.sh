#!/bin/bash
# Without apt, ./run installs nothing, and gives the command for this system's package manager.
SOURCE=$(realpath "$(dirname "$0")/../..")
# shellcheck source=test/programs/common.sh
source "$SOURCE/test/programs/common.sh"

# system_with PROGRAM...: ./bin has these. A package manager there would leave a mark, if it ran.
system_with() {
    local program

    rm -rf bin && mkdir bin
    for program in bash dirname "$@"; do
        case $program in
        dnf | apk | zypper | pacman)
            printf '#!/bin/sh\n: >%s/ran\n' "$folder" >"bin/$program" && chmod +x "bin/$program"
            ;;
        *) ln -s "$(command -v "$program")" "bin/$program" ;;
        esac
    done
}

# advises MANAGER PATTERN: and with no other manager's command.
advises() {
    system_with "$1"
    ! PATH=$folder/bin "$SOURCE/run" speed 2>advice && cat advice && [[ ! -e ran ]] &&
        [[ $(grep -c 'as root' advice) == 1 ]] && grep -E "as root: $1 .*meson .*$2" advice
}

has_build_tools() {
    # shellcheck disable=SC2016 # The inner shell expands it.
    PATH=$folder/bin CC=cc bash -c 'source "$0/tools/packages.sh" && need_build_tools' "$SOURCE"
}

check dnf advises dnf openssl-devel
check apk advises apk openssl-dev
check zypper advises zypper libopenssl-devel
check pacman advises pacman openssl

tools=(cc meson ninja perl pkg-config openssl)
for program in "${tools[@]}"; do
    need_program "$program"
done
system_with dnf "${tools[@]}"
check 'with every tool, it goes on in silence' diff <(has_build_tools 2>&1 && echo yes) <(echo yes)
for program in "${tools[@]}"; do
    mv "bin/$program" hidden
    check "without $program" grep 'as root: dnf' <(has_build_tools 2>&1)
    mv hidden "bin/$program"
done
check "without OpenSSL's headers" grep 'as root: dnf' <(PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=/none has_build_tools 2>&1)
finish
