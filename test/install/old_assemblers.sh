#!/bin/bash
# Old assemblers make the same code and data of every kernel as this build's did.
SOURCE=$(realpath "$(dirname "$0")/../..")
KERNELS=$(realpath "${3:?usage: $0 sliced.so witness.so FINISHED_BUILD}")
# shellcheck source=test/programs/common.sh
source "$SOURCE/test/programs/common.sh"
# shellcheck source=test/install/building.sh
source "$SOURCE/test/install/building.sh"

contents() {
    readelf --hex-dump=.text --hex-dump=.rodata "$1" 2>/dev/null | grep '^  0x'
}

# assembles_alike ASSEMBLER OBJECT
assembles_alike() {
    local stem=${2##*asm_}

    "$1" --fatal-warnings "$KERNELS/asm/${stem%.o}" -o old.o && contents old.o >old.txt &&
        contents "$2" | cmp - old.txt
}

need_old_tools
need_program readelf
for version in 2.31 2.35; do
    assembler=$OLD/binutils-$version/$OLD_BINUTILS/as
    check "it is $version" grep -E "^GNU assembler .* $version" <("$assembler" --version)
    for object in "$KERNELS"/provider/libcore.a.p/*asm_*.S.o; do
        check "$version: ${object##*asm_}" assembles_alike "$assembler" "$object"
    done
done
finish
