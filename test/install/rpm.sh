#!/bin/bash
# The RPM, built from `meson dist`'s tarball with the oldest tools, and run under OpenSSL 3.0.2.
# rpm installs it in a root of this test's own. With --fresh the kernels are generated again too.
SOURCE=$(realpath "$(dirname "$0")/../..")
KERNELS=$(realpath "${3:?usage: $0 sliced.so witness.so FINISHED_BUILD [--fresh]}")
# shellcheck source=test/install/building.sh
source "$SOURCE/test/install/building.sh"
[[ ! -x $OLD/system/bin/openssl ]] || OPENSSL=$OLD/system/bin/openssl
# shellcheck source=test/programs/common.sh
source "$SOURCE/test/programs/common.sh"
# shellcheck source=test/install/installed.sh
source "$SOURCE/test/install/installed.sh"
# shellcheck source=test/install/shapes.sh
source "$SOURCE/test/install/shapes.sh"

readonly MODE=${4-} PACKAGE=openssl-provider-sliced ROOT=$folder/root FILE=/etc/pki/tls/openssl.cnf
readonly MODULE_FOLDER=/usr/lib64/ossl-modules
# Like RHEL's, but without -g: this GCC would ask the older assembler for DWARF 5.
readonly FLAGS='-O2 -D_FORTIFY_SOURCE=2 -fexceptions -fstack-protector-strong -march=x86-64-v2'
built=''

with_old_tools() {
    PATH=$OLD/meson/bin:$OLD/perl/bin:$PATH PYTHONPATH=$OLD/meson \
        PKG_CONFIG_PATH=$OLD/system/lib/pkgconfig CFLAGS=$FLAGS \
        CC="$OLD/system/bin/x86_64-conda-linux-gnu-gcc -B$OLD/binutils-2.35/$OLD_BINUTILS" "$@"
}

# A home of its own keeps rpm from the user's macros. QA_RPATHS admits the path to the old OpenSSL.
build_package() {
    local options=--werror

    [[ $MODE == --fresh ]] || options+=" -Dkernels_from=$KERNELS"
    with_old_tools meson setup clone/build clone -Dtests=false &&
        with_old_tools meson dist -C clone/build --no-tests &&
        mv clone/build/meson-dist/sliced-*.tar.xz . &&
        HOME=$folder QA_RPATHS=2 with_old_tools rpmbuild -tb sliced-*.tar.xz --nodeps --noclean \
            --dbpath "$folder/database" --define "meson_options $options" &&
        mv rpmbuild/RPMS/x86_64/$PACKAGE-[0-9]*.rpm package.rpm &&
        built=$(dirname "$(find rpmbuild/BUILD -name build.ninja)")
}

used_old_tools() {
    local line

    for line in '^Version: 0\.61\.' '^C compiler .*\(gcc 11\.' \
        '^C linker .* 2\.35' 'libcrypto found: YES 3\.0\.2$' "perl found: YES \($OLD/perl/"; do
        grep -E "$line" "$built/meson-logs/meson-log.txt" || return
    done
}

has_the_same_kernels() {
    local file

    for file in "$built"/asm/*.S "$built"/asm/generated_kernels.c; do
        cmp "$file" "$KERNELS/asm/${file##*/}" || return
    done
}

in_root() {
    HOME=$folder rpm --root "$ROOT" "$@"
}

# Perl's own modules are packages on RHEL. Ours are those that the tree has.
requires_every_perl_module() (
    cd clone
    HOME=$folder rpmspec --query --buildrequires install/sliced.spec >../required
    for module in $(git grep -hoP '^use \K[A-Za-z:]+\b' asm check provider perlasm/PerlAsm* \
        tuning/{profiles.pl,Profile.pm} ':!*.t' | sort -u); do
        if perl -MModule::CoreList -e 'exit !Module::CoreList::is_core(shift)' "$module"; then
            grep -Fx "perl($module)" ../required || { echo "the spec lacks perl($module)" && exit 1; }
        fi
    done
)

has_only_its_own_files() {
    in_root --query --list --package package.rpm >files && grep -Fx $MODULE_FOLDER/sliced.so files &&
        ! grep -vE '^/usr/(.*sliced|lib/\.build-id)' files
}

has_one_scriptlet() {
    in_root --query --scripts --triggers --package package.rpm | grep -E '^\w+ (scriptlet|program)' |
        diff - <(echo 'preuninstall scriptlet (using /bin/sh):')
}

# furnish PROGRAM...: puts the libraries of these programs in the root.
furnish() {
    ldd "$@" | grep -oP '\s\K/\S+' | sort -u | xargs cp -L --parents -t "$ROOT"
}

switch_on() {
    local program

    for program in sh grep realpath; do
        install -D "$(command -v $program)" "$ROOT/bin/$program"
    done
    furnish "$ROOT"/{,usr/}bin/* && mkdir -p "$ROOT"/{dev,etc/pki/tls} &&
        shape_upstream | tee original.cnf >"$ROOT$FILE" &&
        chroot "$ROOT" /usr/bin/sliced-switch on $FILE && is_served
}

is_served() {
    OPENSSL_CONF=$FILE chroot "$ROOT" /usr/bin/sliced-check | grep -E '^des .* sliced +des-'
}

# To rpm, this is an upgrade: the old package's scriptlet runs after the new one is in place.
stays_on_through_an_upgrade() {
    in_root --reinstall --nodeps -vv package.rpm >upgrade.log 2>&1 &&
        grep '%preun.*execv' upgrade.log && is_served
}

is_removed_without_trace() {
    echo '# an edit' | tee -a original.cnf >>"$ROOT$FILE"
    in_root --erase $PACKAGE && cmp "$ROOT$FILE" original.cnf &&
        ! find "$ROOT/usr" -path '*sliced*' | grep .
}

need_old_tools
need_program rpmbuild
clone_source
check 'building the package' build_package
[[ -n $built ]] || finish
for property in used_old_tools requires_every_perl_module has_only_its_own_files has_one_scriptlet; do
    check $property $property
done
[[ $MODE != --fresh ]] || check 'Perl 5.32 generates the same kernels' has_the_same_kernels
rm -rf clone rpmbuild

if ((EUID != 0)); then
    skip 'installing the RPM: only root can change roots'
    finish
fi
check 'installing' in_root --install --nodeps package.rpm
check_installation RPM "$ROOT" /usr $MODULE_FOLDER
for step in switch_on stays_on_through_an_upgrade is_removed_without_trace; do
    check $step $step
done
finish
