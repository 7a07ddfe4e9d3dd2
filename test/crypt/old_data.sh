#!/bin/bash
# What libmcrypt and libgcrypt wrote, in both directions.
# shellcheck source=test/crypt/common.sh
source "$(dirname "$0")/common.sh"

# both_ways PLAIN_FILE OPTION...: against the file `old`.
both_ways() {
    gives "$1" decrypt "${@:2}" old && gives old encrypt "${@:2}" <"$1"
}

# like_mcrypt ALGORITHM MODE KEY_FILE PLAIN_FILE NAME
like_mcrypt() {
    local iv=$IV options=(--cipher "$5" --key-file "$3")

    [[ $5 != BF-* && $5 != DES-* ]] || iv=${IV:0:16}
    [[ $2 == ecb ]] || options+=(--iv "$iv")
    [[ $2 != ecb && $2 != cbc ]] || options+=(--padding zero)
    "$OLD_PROGRAM" mcrypt "$1" "$2" "$3" "$iv" <"$4" >old && both_ways "$4" "${options[@]}"
}

# like_dm_crypt ALGORITHM NAME KEY_FILE SECTOR_BYTES SECTORS FIRST_SECTOR
like_dm_crypt() {
    head -c $(($4 * $5)) noise >plain
    "$OLD_PROGRAM" disk "$1" "$4" "$3" "$6" <plain >old &&
        both_ways plain --cipher "$2" --key-file "$3" --sector-size "$4" --first-sector "$6"
}

# with_pkcs7 BYTES: through a pipe too, which does not tell its length.
with_pkcs7() {
    local missing=$((16 - $1 % 16))

    head -c "$1" noise >plain
    { cat plain && perl -e "print chr($missing) x $missing"; } |
        "$OLD_PROGRAM" mcrypt twofish cbc key.16 $IV >old
    both_ways plain "${TWOFISH[@]}" && gives plain decrypt "${TWOFISH[@]}" < <(cat old)
}

# The table in docs/old-data.md.
for row in blowfish:BF:56 des:DES:8 tripledes:DES-EDE3:24 rijndael-128:AES-256:32 \
    twofish:TWOFISH-192:24 serpent:SERPENT-128:16; do
    IFS=: read -r algorithm stem bytes <<<"$row"
    for mode in ecb:ECB cbc:CBC cfb:CFB8 ncfb:CFB nofb:OFB ctr:CTR; do
        check "mcrypt's $algorithm in ${mode%:*}" \
            like_mcrypt "$algorithm" "${mode%:*}" "key.$bytes" text "$stem-${mode#*:}"
    done
done
for bytes in 1 5 20; do
    check "a Blowfish key of $bytes bytes" like_mcrypt blowfish cbc key.$bytes text BF-CBC
done

# Blowfish repeats its key to fill 72 bytes, so mcrypt can vouch for a key that it would refuse.
cat key.24 key.24 key.24 >key.thrice
"$OLD_PROGRAM" mcrypt blowfish ecb key.24 $IV <text >old
check 'a Blowfish key of 72 bytes' both_ways text --cipher bf-ecb --key-file key.thrice --padding zero

for row in rijndael-128:AES-128:5:16 twofish:TWOFISH-192:20:24 serpent:SERPENT-192:20:24 \
    tripledes:DES-EDE3:16:24; do
    IFS=: read -r algorithm stem bytes filled <<<"$row"
    "$OLD_PROGRAM" mcrypt "$algorithm" ecb "key.$bytes" $IV <text >old
    cp "key.$bytes" key.filled && truncate -s "$filled" key.filled
    check "a short key for $algorithm" \
        both_ways text --cipher "$stem-ECB" --key-file key.filled --padding zero
done

for bytes in 0 15 16 $((PIECE_BYTES - 1)) $PIECE_BYTES $((3 * PIECE_BYTES + 1)); do
    check "PKCS #7 on $bytes bytes" with_pkcs7 "$bytes"
    check "zero padding on $bytes bytes" like_mcrypt serpent cbc key.32 plain SERPENT-256-CBC
done
check 'a long stream' like_mcrypt serpent ctr key.32 plain SERPENT-256-CTR
as stock "$OPENSSL" enc -chacha20 -K "$(od -An -vtx1 key.32 | tr -d ' \n')" -iv $IV <plain >old
check "OpenSSL's ChaCha20" both_ways plain --cipher chacha20 --key-file key.32 --iv $IV

head -c 32 /dev/zero | "$OLD_PROGRAM" mcrypt twofish cbc key.16 $IV >old
check 'zeros that cannot be padding' gives <(head -c 17 /dev/zero) decrypt "${TWOFISH[@]}" \
    --padding zero old

for row in AES:AES-128:32 AES256:AES-256:64 CAMELLIA128:CAMELLIA-128:32 CAMELLIA256:CAMELLIA-256:64 \
    SERPENT128:SERPENT-128:32 SERPENT256:SERPENT-256:64 TWOFISH128:TWOFISH-128:32 \
    TWOFISH:TWOFISH-256:64 SM4:SM4:32; do
    IFS=: read -r algorithm stem bytes <<<"$row"
    check "a disk in $stem" like_dm_crypt "$algorithm" "$stem-XTS" "key.$bytes" 512 9 0
done
for shape in '16 5 255' '520 1100 7' '4096 200 4294967200' '300001 3 0' '512 0 0' \
    '512 2 18446744073709551614'; do
    # shellcheck disable=SC2086 # It is three words.
    check "sectors: $shape" like_dm_crypt SERPENT256 SERPENT-256-XTS key.64 $shape
done

head -c 1024 noise | tee plain | "$OLD_PROGRAM" disk SERPENT256 512 key.64 0 | cat text - >old
after_a_header() {
    head -c "$(wc -c <text)" >/dev/null && gives plain decrypt --cipher serpent-256-xts --key-file key.64
}
check 'the usual sectors, after a header' after_a_header <old
finish
