/* What the kernel tests rest on: portable AES is right, and a trial catches faults. */
#include <stdlib.h>

#include "core/bytes.h"
#include "kernels/trial.h"
#include "primitives/block/aes.h"
#include "support/check.h"
#include "support/toy_code.h"

#define FIPS_KEY "000102030405060708090a0b0c0d0e0f"
#define FIPS_PLAINTEXT "00112233445566778899aabbccddeeff"

static size_t from_hex(uint8_t *bytes, const char *hex)
{
    size_t size = 0;

    for (; *hex != '\0'; hex += 2)
        bytes[size++] = (uint8_t)strtoul((const char[]){hex[0], hex[1], '\0'}, NULL, 16);
    return size;
}

/* FIPS 197, appendix C. */
static void check_known_answer(const char *key_hex, const char *ciphertext_hex)
{
    struct aes_schedule schedule;
    uint8_t key[32];
    uint8_t plaintext[AES_BLOCK_BYTES];
    uint8_t ciphertext[AES_BLOCK_BYTES];
    uint8_t block[AES_BLOCK_BYTES];

    from_hex(plaintext, FIPS_PLAINTEXT);
    from_hex(ciphertext, ciphertext_hex);
    aes_cipher.reference->set_key(&schedule, key, from_hex(key, key_hex));
    aes_cipher.reference->code_for(OP_ECB_ENCRYPT)(&schedule, block, plaintext, 1, NULL, NULL);
    CHECK(memcmp(block, ciphertext, sizeof block) == 0, "encryption under %s", key_hex);
    aes_cipher.reference->code_for(OP_ECB_DECRYPT)(&schedule, block, ciphertext, 1, NULL, NULL);
    CHECK(memcmp(block, plaintext, sizeof block) == 0, "decryption under %s", key_hex);
}

static enum fault {
    NO_FAULT,
    WRONG_LAST_BYTE,
    WRITES_PAST_OUTPUT,
    WRITES_BEFORE_OUTPUT,
    WRITES_TO_INPUT,
    FORGETS_STATE,
    WRITES_PAST_STATE,
    CHAINS_FROM_OVERWRITTEN_INPUT,
} fault;

static void faulty_cbc_decrypt(const void *keys, uint8_t *out, const uint8_t *in, size_t blocks,
                               void *state, void *workspace)
{
    const size_t size = blocks * AES_BLOCK_BYTES;
    uint8_t chain[AES_BLOCK_BYTES];

    memcpy(chain, state, sizeof chain);
    for (size_t at = 0; at < size; at += AES_BLOCK_BYTES) {
        uint8_t saved[AES_BLOCK_BYTES];

        memcpy(saved, in + at, sizeof saved);
        aes_cipher.reference->code_for(OP_ECB_DECRYPT)(keys, out + at, saved, 1, NULL, workspace);
        for (size_t i = 0; i < sizeof chain; i++)
            out[at + i] ^= chain[i];
        memcpy(chain, fault == CHAINS_FROM_OVERWRITTEN_INPUT ? in + at : saved, sizeof chain);
    }
    if (fault != FORGETS_STATE)
        memcpy(state, chain, sizeof chain);
    if (fault == WRONG_LAST_BYTE)
        out[size - 1] ^= 1;
    if (fault == WRITES_PAST_OUTPUT)
        out[size] = 0;
    if (fault == WRITES_BEFORE_OUTPUT)
        out[-1] = 0;
    if (fault == WRITES_TO_INPUT)
        *(uint8_t *)in ^= 1;
    if (fault == WRITES_PAST_STATE)
        ((uint8_t *)state)[AES_BLOCK_BYTES] = 0;
}

DEFINE_TOY_CODE(faulty_code, [OP_ECB_DECRYPT] = ecb_code(aes_cipher.reference, DECRYPT),
                [OP_CBC_DECRYPT] = faulty_cbc_decrypt)

static void check_faults_are_caught(void)
{
    static const struct {
        enum fault fault;
        enum placement placement;
        const char *complaint;
    } cases[] = {
        {WRONG_LAST_BYTE, BEFORE_GUARD_PAGES, "wrong output, at byte 47"},
        {WRITES_PAST_OUTPUT, AFTER_GUARD_PAGES, "a write outside the output, at byte 48"},
        {WRITES_BEFORE_OUTPUT, OUT_JUST_BEFORE_IN, "a write outside the output, at byte -1"},
        {WRITES_TO_INPUT, MISALIGNED, "a write to the input"},
        {FORGETS_STATE, MISALIGNED, "wrong state"},
        {WRITES_PAST_STATE, MISALIGNED, "a write outside the state, at byte 16"},
        {CHAINS_FROM_OVERWRITTEN_INPUT, IN_PLACE, "wrong output"},
    };
    const struct kernel kernel = {.traits.name = "faulty", .code_for = faulty_code};
    struct aes_schedule schedule;
    uint8_t key[16];

    random_fill(key, sizeof key);
    aes_cipher.reference->set_key(&schedule, key, sizeof key);
    struct keyed_kernel keyed = keyed_kernel_new(&aes_cipher, &kernel, &schedule, sizeof key);
    struct stream stream = stream_new(&keyed, OP_CBC_DECRYPT, key, 5);

    for (enum placement placement = 0; placement < PLACEMENT_COUNT; placement++)
        trial_check(&(struct trial){&keyed, &stream, 1, 3, placement, NULL});
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fault = cases[i].fault;
        const char *complaint =
            trial_run(&(struct trial){&keyed, &stream, 1, 3, cases[i].placement, NULL});

        CHECK(complaint != NULL && strstr(complaint, cases[i].complaint) != NULL,
              "expected \"%s\", got \"%s\"", cases[i].complaint,
              complaint != NULL ? complaint : "");
    }
    stream_free(&stream);
    keyed_kernel_free(&keyed);
}

int main(void)
{
    check_known_answer(FIPS_KEY, "69c4e0d86a7b0430d8cdb78070b4c55a");
    check_known_answer(FIPS_KEY "1011121314151617", "dda97ca4864cdfe06eaf70a0ec0d7191");
    check_known_answer(FIPS_KEY "101112131415161718191a1b1c1d1e1f",
                       "8ea2b7ca516745bfeafc49904b496089");
    check_faults_are_caught();
    return check_summary();
}
