#!/bin/bash
# usage: tools/lint.sh BUILD_DIR [FILE...], from the top of the tree. With no file, lints them all.
set -euo pipefail
# shellcheck source=tools/packages.sh
source tools/packages.sh

build=$1
shift
failed=()
formatted=() sources=() tests=() provider=() layered=() perl=() shell=() python=()

classify() {
    [[ $1 != provider/*.[ch] ]] || layered+=("$1")
    case $1 in
    provider/*.c | check/*.c | crypt/*.c | switch/*.c)
        formatted+=("$1") sources+=("$1") provider+=("$1")
        ;;
    test/*.c | tools/*.c) formatted+=("$1") tests+=("$1") ;;
    *.c | *.cpp) formatted+=("$1") sources+=("$1") ;;
    *.h) formatted+=("$1") ;; # clang-tidy sees a header through the sources that include it
    *.pl | *.pm | *.t) perl+=("$1") ;;
    *.py) python+=("$1") ;;
    *.sh) shell+=("$1") ;;
    *)
        case $(head -n 1 "$1" | tr -d '\0') in
        '#!'*perl*) perl+=("$1") ;;
        '#!'*sh) shell+=("$1") ;;
        esac
        ;;
    esac
}

# usage: lint NAME ARRAY FILES_PER_PROCESS COMMAND...
lint() {
    local name=$1 per_process=$3
    local -n files=$2

    shift 3
    ((${#files[@]} > 0)) || return 0
    echo "lint: $name (${#files[@]})"
    # clang-tidy counts aloud the warnings that it hides in system headers.
    printf '%s\0' "${files[@]}" | xargs -0 -P "$(nproc)" -n "$per_process" "$@" 2>&1 |
        sed -E '/^[0-9]+ warnings? generated\.$/d' || failed+=("$name")
}

if (($# == 0)); then
    mapfile -t all < <(find . \( -name .git -o -name .cache -o -path './build*' \) -prune -o \
        -type f -printf '%P\n' | sort)
    set -- "${all[@]}"
fi
for file in "$@"; do
    if [[ ! -f $file ]]; then
        echo "lint: $file is not a file" >&2
        exit 2
    fi
    classify "$file"
done

read -ra openssl_flags < <(pkg-config --cflags libcrypto)
compile=("${CC:-cc}" -std=c11 -Wall -Wextra -Wconversion -Wshadow -Wstrict-prototypes
    -Wmissing-prototypes -Wvla -Werror -D_GNU_SOURCE '-DSLICED_VERSION="lint"' -Iprovider -Iinclude
    "-I$build/asm" "-I$build/provider" -Icheck "-I$build/check" "${openssl_flags[@]}")

((${#python[@]} == 0)) || need_ruff
lint layers layered 500 tools/check-layers.pl
lint clang-format formatted 50 clang-format --dry-run --Werror
lint shellcheck shell 50 shellcheck --external-sources
lint ruff python 50 "$PYTHON_LINTERS/bin/ruff" check --quiet --no-cache --select ANN,B,E,F,I,UP,W \
    --line-length 100
lint mypy python 50 mypy --strict --no-error-summary --cache-dir /dev/null
# shellcheck disable=SC2016 # The dollar is awk's.
lint 'Perl 5.32' perl 500 \
    awk '/^use v?5/ && !/^use v5\.32;/ { print FILENAME ": " $0; n++ } END { exit n > 0 }'
lint perlcritic perl 10 perlcritic --quiet --profile .perlcriticrc
# Some warnings come only from the optimiser.
lint 'compiler warnings' provider 1 "${compile[@]}" -DSLICED_ASM=1 -O2 -S -o /dev/null
lint 'compiler warnings without asm' provider 10 "${compile[@]}" -DSLICED_ASM=0 -fsyntax-only
# clang-tidy would go through a file once for each program that it is in.
mkdir -p "$build/lint"
jq 'unique_by(.file)' "$build/compile_commands.json" >"$build/lint/compile_commands.json"
tidy=(clang-tidy --quiet -p "$build/lint" --extra-arg=-Wno-unknown-warning-option)
# The analyser gives up on a function after so many steps: a third of its default, for CI's sake.
lint clang-tidy sources 1 "${tidy[@]}" --extra-arg={-Xclang,-analyzer-config,-Xclang,max-nodes=75000}
# The same checks. Following every path through a test's CHECKs or a search takes ten times as long.
lint 'clang-tidy on tests and tools' tests 1 "${tidy[@]}" \
    --extra-arg={-Xclang,-analyzer-config,-Xclang,mode=shallow}

if ((${#failed[@]} > 0)); then
    printf 'lint: FAILED: %s\n' "${failed[@]}"
    exit 1
fi
echo "lint: clean"
