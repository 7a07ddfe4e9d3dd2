# shellcheck shell=bash disable=SC2034,SC2154 # It shares variables with common.sh.
# For tests that build the project outside the checkout. Source this after programs/common.sh.

readonly OLD=$SOURCE/.cache/old OLD_BINUTILS=x86_64-conda-linux-gnu/bin

# Makes ./clone from a git URL. Uncommitted edits are added, so that this build's kernels fit it.
clone_source() {
    need_program git
    need_program meson
    if [[ ! -e $SOURCE/.git ]]; then
        skip "$SOURCE is not a git checkout"
        finish
    fi
    git clone --quiet "file://$SOURCE" clone
    git --git-dir=clone/.git --work-tree="$SOURCE" add --all
    git -C clone -c user.name=test -c user.email=test@localhost commit --quiet --allow-empty \
        --no-gpg-sign --no-verify --message 'Add the edits'
    git -C clone reset --quiet --hard
}

# install_clone OPTION...: under ./root.
install_clone() {
    meson setup clone/build clone "$@" && meson install -C clone/build --destdir "$folder/root"
}

need_old_tools() {
    if [[ ! -x $OLD/meson/bin/meson ]]; then
        skip 'the old tools are not installed: tools/old-tools.sh does that, with micromamba'
        finish
    fi
}
