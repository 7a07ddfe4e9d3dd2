/* A key that keeps only its inverse decrypts as any other, within the storage of one schedule. */
#include <string.h>

#include "host/keys.h"
#include "modes/run.h"
#include "primitives/block/aes.h"
#include "support/check.h"
#include "support/plain_allocator.h"

enum {
    MOST_BLOCKS = 70,
    GUARD_BYTES = 1024,
};

static void open_guarded(struct cipher_key *key, const struct cipher_plan *plan)
{
    cipher_key_init(key, plan, zeroed_lines(plan->storage_bytes + GUARD_BYTES));
}

static void check_decryption(struct cipher_key *key, struct cipher_key *usual,
                             enum operation operation, size_t blocks)
{
    uint8_t in[MOST_BLOCKS * AES_BLOCK_BYTES];
    uint8_t out[2][sizeof in];
    uint8_t states[2][AES_BLOCK_BYTES];

    random_fill(in, sizeof in);
    random_fill(states[0], AES_BLOCK_BYTES);
    memcpy(states[1], states[0], AES_BLOCK_BYTES);
    run_blocks(key, operation, out[0], in, blocks, states[0]);
    run_blocks(usual, operation, out[1], in, blocks, states[1]);
    CHECK(memcmp(out[0], out[1], blocks * AES_BLOCK_BYTES) == 0, "%zu blocks of %s come out wrong",
          blocks, key->plan->routes[operation].steps->kernel->traits.name);
}

static void check_key(const struct cipher_plan *plan, size_t key_bytes)
{
    const size_t schedule_bytes = aes_cipher.schedule_bytes;
    uint8_t bytes[32];
    struct cipher_key key;
    struct cipher_key copy;
    struct cipher_key usual;

    random_fill(bytes, sizeof bytes);
    open_key(&usual, plan, bytes, key_bytes);
    open_guarded(&key, plan);
    cipher_key_set_inverse(&key, bytes, key_bytes);
    open_copy(&copy, &key);
    for (enum operation operation = 0; operation < OP_COUNT; operation++)
        for (size_t blocks = 1;
             plan->routes[operation].direction == DECRYPT && blocks <= MOST_BLOCKS; blocks++)
            check_decryption(blocks % 2 == 0 ? &key : &copy, &usual, operation, blocks);
    CHECK(is_all_zero(key.storage + schedule_bytes, GUARD_BYTES), "it takes more than a schedule");
    close_key(&copy);
    close_key(&usual);

    random_fill(bytes, sizeof bytes);
    open_key(&usual, plan, bytes, key_bytes);
    cipher_key_set(&key, bytes, key_bytes);
    CHECK(memcmp(key.storage, usual.storage, schedule_bytes) == 0, "the inverse outlives its key");
    check_decryption(&key, &usual, OP_ECB_DECRYPT, 1);
    close_key(&key);
    close_key(&usual);
}

int main(void)
{
    static const cpu_features masks[] = {0, CPU_AVX512, CPU_VAES, CPU_AVX, CPU_AESNI};
    static struct cipher_plan plan;
    const struct cpu_report report = cpu_read_report();

    for (size_t i = 0; i < sizeof masks / sizeof masks[0]; i++) {
        const struct kernel_policy policy = {.features =
                                                 cpu_without(cpu_decode(&report), masks[i])};

        cipher_plan_make(&plan, &aes_cipher, &policy, &plain_allocator);
        CHECK(plan.inverse != 0 || (policy.features & CPU_AESNI) == 0,
              "features %#x give no inverse", policy.features);
        for (size_t key_bytes = 16; plan.inverse != 0 && key_bytes <= 32; key_bytes += 8)
            check_key(&plan, key_bytes);
    }
    if ((cpu_decode(&report) & CPU_AESNI) == 0)
        skip("AES-NI's inverse keys: the CPU or the build lacks it");
    return check_summary();
}
