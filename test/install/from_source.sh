#!/bin/bash
# This tree, built afresh outside the checkout. rpm.sh does the same from the tarball.
SOURCE=$(realpath "$(dirname "$0")/../..")
# shellcheck source=test/programs/common.sh
source "$SOURCE/test/programs/common.sh"
# shellcheck source=test/install/installed.sh
source "$SOURCE/test/install/installed.sh"
# shellcheck source=test/install/building.sh
source "$SOURCE/test/install/building.sh"

readonly WAY=${3:?usage: $0 sliced.so witness.so clone|deb}
OPENSSL_MODULE_FOLDER=$("$OPENSSL" version -m | cut -d'"' -f2)

unpack_deb() {
    local deb

    deb=$(clone/run package) && dpkg-deb --extract "$deb" root &&
        dpkg-deb --field "$deb" Depends | grep libssl &&
        dpkg-deb --ctrl-tarfile "$deb" | tar -t | sort | diff - <(printf './%s\n' '' control md5sums prerm)
}

# check_way PREFIX MODULE_FOLDER COMMAND...
check_way() {
    check "$WAY: installing" "${@:3}"
    rm -rf clone
    check_installation "$WAY" "$folder/root" "$1" "$2"
}

clone_source
case $WAY in
clone) check_way /usr/local "$OPENSSL_MODULE_FOLDER" install_clone -Dtests=false ;;
deb)
    need_program dpkg-shlibdeps
    check_way /usr "$OPENSSL_MODULE_FOLDER" unpack_deb
    ;;
esac
finish
