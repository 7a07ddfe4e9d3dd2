# shellcheck shell=bash disable=SC2034 # ./run sources this file and reads its variables.
# The packages that each job uses, and how to get those that are missing.

readonly BUILD_PACKAGES=(gcc libc6-dev meson ninja-build perl pkg-config libssl-dev openssl)
readonly BUILD_WITHOUT_APT=(
    'dnf install gcc meson perl pkgconf openssl openssl-devel  # RHEL 9 has Meson in CRB'
    'apk add build-base linux-headers meson perl pkgconf openssl openssl-dev'
    'zypper install gcc meson perl pkg-config openssl libopenssl-devel'
    'pacman -S --needed gcc meson perl pkgconf openssl')
readonly PEER_PACKAGES=(g++ libgcrypt20-dev libbotan-2-dev libosmocore-dev libipsec-mb-dev
    libmcrypt-dev)
readonly TEST_PACKAGES=(nginx-light curl openvpn qemu-user valgrind bochs bochs-term vgabios
    clang jq groff-base git php-cli python3 nodejs openssh-server openssh-client)
readonly MODEL_PACKAGES=(llvm-22 bochs bochs-term vgabios)
readonly SANITIZER_PACKAGES=(clang libclang-rt-dev llvm)
readonly PORTABILITY_PACKAGES=(rpm musl-tools python3-pip xz-utils)
readonly LINT_PACKAGES=(clang-format clang-tidy libperl-critic-perl shellcheck mypy python3-pip jq)
readonly PYTHON_LINTERS=.cache/python-linters RUFF_VERSION=0.6.9

packages_were_installed=0

missing_packages() {
    local package

    for package in "$@"; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            echo "$package"
    done
}

# Runs as root. The tests start their own servers, so the system's must start neither now nor at boot.
apt_install() {
    local policy=/usr/sbin/policy-rc.d service new_services=()

    for service in nginx ssh; do
        [[ -e /etc/init.d/$service ]] || new_services+=("$service")
    done
    if [[ ! -e $policy ]]; then
        # shellcheck disable=SC2064 # The variable is out of scope by the time the trap runs.
        trap "rm -f $policy" EXIT
        printf '#!/bin/sh\nexit 101\n' >"$policy"
        chmod +x "$policy"
    fi
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" || return
    for service in "${new_services[@]}"; do
        if [[ -e /etc/init.d/$service ]]; then
            update-rc.d "$service" disable
            service "$service" stop || true
        fi
    done
}

install_packages() {
    local as_root=()

    if ((EUID != 0)); then
        command -v sudo >/dev/null || return
        as_root=(sudo)
    fi
    echo "run: installing $*"
    "${as_root[@]}" bash -c "$(declare -f apt_install)"'; apt_install "$@"' apt_install "$@" &&
        packages_were_installed=1
} >&2

# Fails, having named them, if some of these packages cannot be had.
need_packages() {
    local missing

    if ! hash apt-get 2>/dev/null; then
        echo "run: assuming that this system has its equivalents of Debian's $*" >&2
        return 0
    fi
    mapfile -t missing < <(missing_packages "$@")
    if ((${#missing[@]} > 0)) && ! install_packages "${missing[@]}"; then
        echo "run: cannot install packages. As root: apt-get install ${missing[*]}" >&2
        return 1
    fi
}

want_packages() {
    need_packages "$@" || echo "run: going on without them; what needs them is skipped" >&2
}

# RHEL packs Perl's own modules apart from it.
can_build() {
    local compiler=${CC:-cc}

    hash "${compiler%% *}" meson ninja perl pkg-config openssl &&
        perl -e 'use v5.32; use experimental; use FindBin; use JSON::PP' &&
        pkg-config --print-errors --exists 'libcrypto >= 3.0'
}

need_build_tools() {
    local command

    if hash apt-get 2>/dev/null; then
        need_packages "${BUILD_PACKAGES[@]}"
    elif ! can_build; then
        echo "run: a build needs a C compiler, Meson, Ninja, Perl 5.32, pkg-config and OpenSSL 3"
        for command in "${BUILD_WITHOUT_APT[@]}"; do
            ! hash "${command%% *}" 2>/dev/null || echo "run: as root: $command"
        done
        return 1
    fi >&2
}

# Debian 12 has no package of it.
need_ruff() {
    [[ -x $PYTHON_LINTERS/bin/ruff ]] ||
        PIP_ROOT_USER_ACTION=ignore python3 -m pip install --quiet --target "$PYTHON_LINTERS" \
            "ruff==$RUFF_VERSION" >&2
}
