#!/bin/bash
# What people type and save gives the clean form's result, or a message that names the cause.
# shellcheck source=test/crypt/common.sh
source "$(dirname "$0")/common.sh"

# same OPTION...: these come last, and so replace the clean ones.
same() {
    check "${*@Q}" gives text decrypt "${TWOFISH[@]}" text.pkcs7 "$@"
}

# refused STATUS PATTERN OPTION...
refused() {
    check "$2" fails "$1" "$2" "$CRYPT" decrypt "${TWOFISH[@]}" text.pkcs7 out "${@:3}"
}

# refused_key PATTERN CIPHER CONTENTS: they may hold printf's escapes.
refused_key() {
    printf %b "$3" >key.typed
    check "$2 with the key $3" fails 1 "$1" "$CRYPT" encrypt --cipher "$2" --key-file key.typed text out
}

# taken_key CONTENTS OPTION...
taken_key() {
    printf %b "$1" >key.typed
    "$OLD_PROGRAM" mcrypt blowfish ecb key.typed $IV <text >old
    check "the key $*" gives text decrypt --cipher BF-ECB --key-file key.typed --padding zero old "${@:2}"
}

# refused_input PATTERN BYTES ARGUMENT...: from a file, and from a pipe.
refused_input() {
    head -c "$2" noise >input
    check "$1" fails 1 "$1" "$CRYPT" "${@:3}" input out
    check "$1, from a pipe" fails 1 "$1" "$CRYPT" "${@:3}" - out < <(cat input)
}

# notes PATTERN ARGUMENT...
notes() {
    "$CRYPT" "${@:2}" 2>&1 >/dev/null | grep "note: .*$1"
}

same --cipher twofish-128-Cbc
same --cipher $'\xef\xbb\xbf TWOFISH-128-CBC\r'
same --iv "${IV^^}"
same --iv "0x$IV"$'\r'
same --iv "$(sed 's/../&:/g; s/:$//' <<<$IV)"
same --iv " ${IV:0:16}"$'\n'" ${IV:16}"
same --padding PKCS7
same --key-file <(cat key.16)
same --key-file - <key.16
SLICED_DECLINE=all OPENSSL_CONF=/nowhere POSIXLY_CORRECT=1 same --

refused 1 'no cipher is named "rijndael-256"' --cipher rijndael-256
refused 1 'named "%s\\x1b\[2J\\x0a\."' --cipher $'%s\e[2J\n.'
refused 1 'AES-128-GCM is authenticated' --cipher aes-128-gcm
refused 1 'wraps keys' --cipher AES-128-WRAP
refused 1 'steals ciphertext' --cipher AES-128-CBC-CTS
refused 1 'does not encrypt' --cipher NULL
refused 2 'odd number of digits' --iv "${IV}0"
refused 2 'odd number of digits' --iv '1 2'
refused 2 'is not hex' --iv 'my secret iv 123'
refused 1 'IV of 16 bytes, which is 32 hex digits, and --iv has 16' --iv "${IV:16}"
refused 1 '--iv has 96' --iv $IV$IV$IV
refused 1 'needs an IV' --iv ''
refused 1 'ECB has no IV' --cipher TWOFISH-128-ECB
refused 1 'takes --first-sector in place of --iv' --cipher TWOFISH-128-XTS
refused 1 'CTR has no padding' --cipher TWOFISH-128-CTR --padding zero
refused 1 'has no sectors' --first-sector 0
refused 2 'choices are pkcs7, zero and none' --padding space
for number in 15 16777217 4k -512 0x200 ''; do
    refused 2 'not a number from 16 to 16777216' --sector-size "$number"
done
refused 2 'not a number from 0 to' --first-sector 18446744073709551616
refused 2 'keys are not taken there' --key 00112233
refused 2 'keys are not taken there' -K00112233
refused 2 ': --password is not an option' --password=secret
refused 2 '--iv needs a value' --iv
refused 2 'at most one input and one output' third
refused 1 'cannot read nowhere: No such file' --key-file nowhere
refused 1 'cannot read \.: Is a directory' --key-file .
refused 1 'has more than 511' --key-file /dev/zero
refused 1 'cannot both come from text.pkcs7' --key-file text.pkcs7
refused 1 'takes a key of 16 bytes, and key.32 has 32. TWOFISH-256-CBC takes 32' --key-file key.32
refused 1 'bad padding' --key-file <(head -c 16 noise)
check 'no verb' fails 2 'say "encrypt" or "decrypt"' "$CRYPT" "${TWOFISH[@]}" text out
check 'no cipher' fails 2 '--cipher is missing' "$CRYPT" encrypt --key-file key.16
check 'no key' fails 2 '--key-file is missing' "$CRYPT" encrypt --cipher BF-ECB
check 'a long key' fails 1 '1 to 72 bytes, and key.73 has 73' "$CRYPT" encrypt --cipher BF-ECB \
    --key-file key.73 text out

refused_key 'has 0\.' BF-ECB ''
refused_key 'has 17.*newline' AES-128-ECB 'sixteen byte key\n'
refused_key 'has 18.*newline' AES-128-ECB '\x01\x02xteen byte key\r\n'
refused_key 'has 33.*looks like hex' AES-128-ECB "$IV\n"
refused_key 'has 32.*looks like hex.*AES-256-ECB takes 32' AES-128-ECB "${IV^^}"
refused_key 'has 19.*byte order mark' AES-128-ECB '\xef\xbb\xbfsixteen byte key'
refused_key 'AES-128-XTS takes 32' AES-256-XTS '\x01 volume key of thirty-two bytes'
refused_key 'two halves are the same' AES-128-XTS 'sixteen byte keysixteen byte key'
refused_key 'newline.*--key-as-is' AES-128-ECB 'fifteen letters\n'
for typed in 'secret\n' 'secret\r\n' 'secret\r' 'secret ' 'p\xc3\xa4ssword\n'; do
    refused_key 'newline.*--key-as-is' BF-ECB "$typed"
done
refused_key 'looks like hex.*--key-as-is' BF-ECB "$IV\n"
for typed in '\xef\xbb\xbfsecret' '\xff\xfek\x00e\x00y\x00' '\xfe\xff\x00k\x00e\x00y'; do
    refused_key 'byte order mark.*--key-as-is' BF-ECB "$typed"
done
taken_key 'secret\n' --key-as-is
taken_key '\x9a\x00\xf7 raw bytes\n'
taken_key '\xff\xfe\x81 raw bytes'
taken_key ' spaces count'
check 'digits as a key' notes 'looks like hex' encrypt --cipher BF-ECB --key-file <(printf %s $IV) text
check 'a final zero' notes 'ends in a zero byte' encrypt "${TWOFISH[@]}" --padding zero <(printf 'a\0')

refused_input 'is empty' 0 decrypt "${TWOFISH[@]}"
refused_input '600001 bytes.*16-byte blocks. It is cut off' 600001 decrypt "${TWOFISH[@]}"
refused_input 'cut off' 31 decrypt "${TWOFISH[@]}" --padding zero
refused_input 'needs --padding' 31 encrypt "${TWOFISH[@]}" --padding none
refused_input 'bad padding' 600000 decrypt "${TWOFISH[@]}"
refused_input 'last sector has only 496 of its 512' 1008 decrypt --cipher AES-256-XTS --key-file key.64
refused_input 'sector numbers go past' 1024 encrypt --cipher AES-256-XTS --key-file key.64 \
    --first-sector 18446744073709551615

"$CRYPT" --help >help.txt
check 'the list has what streams' grep -x '  DES-CBC, -CFB, -CFB1, -CFB8, -CTR, -ECB, -OFB' help.txt
check 'and nothing else' test -z "$(grep -E 'CCM|CTS|GCM|HMAC|NULL|OCB|POLY|SIV|WRAP' help.txt)"
finish
