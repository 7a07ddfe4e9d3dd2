#include "bounds/rival_calls.h"

#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <stdio.h>

#include "core/bytes.h"
#include "costs/needed.h"
#include "table.h"

enum {
    /* Every step is dear, and a rival that is this slow has no short cut to get past. */
    SLOW_BLOCK_TICKS = 200 * TICKS_PER_CYCLE,
    SLOW_RIVAL_BATCH = 2,
};

/* What OpenSSL has from CPUID. The variable that masks it would need a process for each rival. */
extern struct capabilities {
    uint32_t leaf1_edx, leaf1_ecx, leaf7_ebx, leaf7_ecx;
} openssl_capabilities __asm__("OPENSSL_ia32cap_P");

struct updates {
    EVP_CIPHER_CTX *cipher;
    EVP_MD_CTX *digest;
    EVP_MAC_CTX *mac;
    bool failed;
};

/* Clears each bit that stands for a feature, unless the rival needs that. */
static void hide_features(const struct kernel_traits *rival)
{
    struct cpu_report report = cpu_read_report();
    const cpu_features all = cpu_decode(&report);
    uint32_t *const words[][2] = {{&report.leaf1_ecx, &openssl_capabilities.leaf1_ecx},
                                  {&report.leaf7_ebx, &openssl_capabilities.leaf7_ebx},
                                  {&report.leaf7_ecx, &openssl_capabilities.leaf7_ecx}};

    for (size_t i = 0; i < COUNT_OF(words); i++) {
        for (uint32_t bit = 1; bit != 0; bit <<= 1) {
            *words[i][0] ^= bit;

            const cpu_features lost = all & ~cpu_decode(&report);

            *words[i][0] ^= bit;
            if (lost != 0 && (lost & rival->needs) == 0)
                *words[i][1] &= ~bit;
        }
    }
}

static bool begin(struct updates *updates, const struct rival_task *task, const uint8_t *key)
{
    char name[NAME_SIZE];

    snprintf(name, sizeof name, "%.*s", (int)strcspn(task->names, ":"), task->names);
    if (task->is_digest) {
        updates->digest = EVP_MD_CTX_new();
        return EVP_DigestInit_ex(updates->digest, EVP_get_digestbyname(name), NULL) == 1;
    }
    if (task->is_mac) {
        EVP_MAC *mac = EVP_MAC_fetch(NULL, name, NULL);

        updates->mac = mac != NULL ? EVP_MAC_CTX_new(mac) : NULL;
        EVP_MAC_free(mac);
        return updates->mac != NULL && EVP_MAC_init(updates->mac, key, task->key_bytes, NULL) == 1;
    }
    updates->cipher = EVP_CIPHER_CTX_new();
    return EVP_EncryptInit_ex(updates->cipher, EVP_get_cipherbyname(name), NULL, key, key) == 1;
}

static void call_update(const struct entry_point *entry, void *data, size_t units)
{
    struct updates *updates = entry->context;
    const size_t size = units * entry->unit_bytes;
    int written = 0;

    if (updates->digest != NULL)
        updates->failed |= EVP_DigestUpdate(updates->digest, data, size) != 1;
    else if (updates->mac != NULL)
        updates->failed |= EVP_MAC_update(updates->mac, data, size) != 1;
    else
        updates->failed |= EVP_EncryptUpdate(updates->cipher, data, &written, data, (int)size) != 1;
}

bool meter_rival_row(meter_fn *meter, struct cost_row *row, uint8_t *data)
{
    const struct rival_task task = task_for_rival(row->kernel, row->work);
    const struct cost *cost = profile_cost(all_profiles, row->kernel->name, row->work);
    const bool is_slow = cost != NULL && cost->per_pass > SLOW_BLOCK_TICKS;
    const struct capabilities detected = openssl_capabilities;
    struct updates updates = {0};

    /* The machine's configuration might bring in another provider. */
    OPENSSL_init_crypto(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
    hide_features(row->kernel);
    choose_lengths(row, is_slow ? SLOW_RIVAL_BATCH : RIVAL_BATCH, TAIL_SCALED, task.block_bytes);
    updates.failed = !begin(&updates, &task, data);
    if (!updates.failed)
        meter(row,
              &(struct entry_point){
                  .call = call_update, .context = &updates, .unit_bytes = task.block_bytes},
              data);
    EVP_CIPHER_CTX_free(updates.cipher);
    EVP_MD_CTX_free(updates.digest);
    EVP_MAC_CTX_free(updates.mac);
    openssl_capabilities = detected;
    if (updates.failed)
        complain("OpenSSL could not run %s", task.names);
    return !updates.failed;
}
