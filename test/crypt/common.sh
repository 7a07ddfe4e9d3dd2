# shellcheck shell=bash disable=SC2034 # Its variables are for the scripts that source it.
CRYPT=$(realpath "${3:?usage: $0 sliced.so witness.so sliced-crypt old_program key_finder.so failing_sync.so}")
OLD_PROGRAM=$(realpath "$4")
KEY_FINDER=$(realpath "$5")
FAILING_SYNC=$(realpath "$6")
SOURCE=$(realpath "$(dirname "$0")/../..")
# shellcheck source=test/programs/common.sh
source "$SOURCE/test/programs/common.sh"

readonly IV=f0e1d2c3b4a5968778695a4b3c2d1e0f
readonly PIECE_BYTES=1048576 # what it reads at a time

# No other provider has Twofish.
readonly TWOFISH=(--cipher TWOFISH-128-CBC --key-file key.16 --iv "$IV")

# gives EXPECTED_FILE ARGUMENT...: on standard output, and says nothing.
gives() {
    "$CRYPT" "${@:2}" >output 2>said || { cat said && return 1; }
    cmp output "$1" && ! grep . said
}

# fails STATUS PATTERN COMMAND...: with one line that names the cause, and leaves no file behind.
fails() {
    local status=0

    rm -f out
    "${@:3}" 2>said || status=$?
    cat said >&2
    ((status == $1 && $(wc -l <said) == 1)) && grep -qE -- "$2" said && is_tidy
}

is_tidy() {
    [[ ! -e out && -z $(find . -name 'sliced-crypt-partial-*') ]]
}

make_file noise $((4 * PIECE_BYTES))
for bytes in 1 5 8 16 20 24 32 56 64 72 73; do
    tail -c $bytes noise >key.$bytes
done
printf 'Twenty-nine bytes of old text' >text
{ cat text && printf '\3\3\3'; } | "$OLD_PROGRAM" mcrypt twofish cbc key.16 $IV >text.pkcs7
