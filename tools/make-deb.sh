#!/bin/bash
# usage: tools/make-deb.sh FOLDER, from the top of the tree. Builds in FOLDER/package, leaves the
# .deb in FOLDER, and prints its path. Installing the package activates nothing.
set -euo pipefail
umask 022

readonly PACKAGE=openssl-provider-sliced
folder=$(realpath -m "${1:?usage: $0 FOLDER}")
readonly build=$folder/package root=$folder/package/debian/$PACKAGE

build_and_stage() {
    if [[ ! -f $build/build.ninja ]]; then
        meson setup "$build" --prefix=/usr -Dtests=false
    fi
    rm -rf "$build/debian"
    meson install -C "$build" --destdir "$root" --strip --quiet
    mv "$root/usr/share/doc/sliced" "$root/usr/share/doc/$PACKAGE"
    ln -s "$PACKAGE" "$root/usr/share/doc/sliced"
    cp LICENSE "$root/usr/share/doc/$PACKAGE/copyright"
    find "$root/usr/share/man" -type f -exec gzip -9n {} +
    find "$root" -name sliced.so -exec chmod a-x {} +
    chmod -R u+w,go=rX "$root"
}

# dpkg-shlibdeps insists on a source package's control file.
library_dependencies() (
    cd "$build"
    printf 'Source: sliced\n' >debian/control
    find "$root" -type f \( -name sliced.so -o -path '*/usr/bin/*' \) -exec dpkg-shlibdeps -O {} + |
        sed -n 's/^shlibs:Depends=//p'
)

project_version() {
    meson introspect --projectinfo "$build" |
        perl -MJSON::PP -0777 -ne 'print decode_json($_)->{version}'
}

build_and_stage >&2
version=$(project_version)
architecture=$(dpkg --print-architecture)
dependencies=$(library_dependencies)
kilobytes=$(du -sk "$root" | cut -f1)

mkdir "$root/DEBIAN"
install -m 755 install/prerm "$root/DEBIAN"
(cd "$root" && find usr -type f -exec md5sum {} + | sort -k2 >DEBIAN/md5sums)
cat >"$root/DEBIAN/control" <<END
Package: $PACKAGE
Version: $version
Architecture: $architecture
Maintainer: ${DEBFULLNAME:-Local build} <${DEBEMAIL:-root@localhost}>
Installed-Size: $kilobytes
Depends: $dependencies
Section: libs
Priority: optional
Description: OpenSSL provider of fast x86-64 ciphers and digests
 Gives unchanged programs AES, ARIA, Blowfish, Camellia, DES, KASUMI, MISTY1,
 Serpent, SM4, Twofish, SHA-2 and Whirlpool. Installing activates nothing:
 "sliced-switch on" does, and removing the package undoes that.
 sliced-crypt opens data that was encrypted with a raw key.
END

deb=$folder/${PACKAGE}_${version}_$architecture.deb
dpkg-deb --root-owner-group --build "$root" "$deb" >&2
echo "$deb"
