#!/bin/bash
# An installation from a git URL, built against musl and run on it. Debian has no libcrypto for musl,
# so the host is one that was built for glibc, with the few names of glibc's that it needs.
SOURCE=$(realpath "$(dirname "$0")/../..")
KERNELS=$(realpath "${3:?usage: $0 sliced.so witness.so FINISHED_BUILD}")
# shellcheck source=test/programs/common.sh
source "$SOURCE/test/programs/common.sh"
# shellcheck source=test/install/installed.sh
source "$SOURCE/test/install/installed.sh"
# shellcheck source=test/install/building.sh
source "$SOURCE/test/install/building.sh"

readonly HOST=$OLD/system

# With the default options, which must leave out the tests that need glibc.
# The module takes none of Libs, and its link allows no name that musl lacks.
build() {
    local extras="-Wl,$folder/glibc_names.o,--export-dynamic,--allow-shlib-undefined"

    mkdir pkgconfig && cp "$HOST"/lib/pkgconfig/lib{crypto,ssl}.pc pkgconfig &&
        sed -i "s|^Libs:.*|& $extras|" pkgconfig/libcrypto.pc &&
        musl-gcc -c "$SOURCE/test/install/glibc_names.c" &&
        CC=musl-gcc LDFLAGS=-Wl,-rpath,$HOST/lib PKG_CONFIG_PATH=$folder/pkgconfig install_clone \
            --buildtype=plain --werror "-Dkernels_from=$KERNELS"
}

is_for_musl() {
    readelf -d "$installed_module" | grep -o 'Shared library.*' |
        diff - <(echo 'Shared library: [libc.so]') &&
        [[ $(readelf -l "$root$prefix"/bin/* | grep -c 'interpreter: /lib/ld-musl') == 3 ]]
}

gives_known_answers() {
    grep -E '^library: +OpenSSL 3\.0\.2 ' report.txt &&
        grep -E '^known answers: +[1-9][0-9]+ right' report.txt
}

need_old_tools
need_program musl-gcc
clone_source
check 'building' build
rm -rf clone

# This OpenSSL's pkg-config file does not name its folder of modules, which must be found all the same.
root=$folder/root prefix=/usr/local
installed_module=$root$("$HOST/bin/openssl" version -m | cut -d'"' -f2)/sliced.so
for property in has_every_file is_for_musl switches_on_and_off gives_known_answers opens_old_data; do
    check $property $property
done
finish
