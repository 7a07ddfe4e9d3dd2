#!/bin/bash
# usage: tools/old-tools.sh, from the top of the tree.
# Installs in .cache/old the oldest tools that must build the project: RHEL 9's and Ubuntu 22.04's.
set -euo pipefail

readonly OLD=$PWD/.cache/old

# from_conda FOLDER PACKAGE...
from_conda() {
    [[ -f $OLD/$1/complete ]] && return
    rm -rf "${OLD:?}/$1"
    micromamba create -y -q -p "$OLD/$1" -c conda-forge "${@:2}"
    touch "$OLD/$1/complete"
}

from_conda perl perl=5.32
from_conda system gcc_impl_linux-64=11 sysroot_linux-64=2.34 openssl=3.0.2
# Apart, since conda-forge's GCC 11 asks for a newer one.
from_conda binutils-2.35 binutils_impl_linux-64=2.35
from_conda binutils-2.31 binutils_impl_linux-64=2.31
[[ -x $OLD/meson/bin/meson ]] ||
    PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --target "$OLD/meson" meson==0.61.2
