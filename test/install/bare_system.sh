#!/bin/bash
# The README's `meson setup` works with the build's own tools alone: no emulator, and no peer.
SOURCE=$(realpath "$(dirname "$0")/../..")
# shellcheck source=test/programs/common.sh
source "$SOURCE/test/programs/common.sh"

mkdir bin pkgconfig
for program in cc as ld ar meson ninja perl pkg-config openssl sh bash env uname; do
    need_program "$program"
    ln -s "$(type -P "$program")" bin/
done
cp "$(pkg-config --variable=pcfiledir libcrypto)"/lib{crypto,ssl}.pc pkgconfig/

configure() {
    PATH=$folder/bin CC=cc PKG_CONFIG_PATH='' PKG_CONFIG_LIBDIR=$folder/pkgconfig \
        meson setup build "$SOURCE"
}

check 'it configures' configure
check 'with the tests' test -d build/test/bench
check 'and without the emulator' test ! -e build/test/emulator/subject.p
finish
