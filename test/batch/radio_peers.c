/* f8, f9, A5 and GEA, singly and in batches, against libosmocore and intel-ipsec-mb. */
#if WITH_IPSEC_MB
#define NO_COMPAT_IMB_API_053 /* its old names include ENCRYPT */
#include <intel-ipsec-mb.h>
#endif
#if WITH_OSMOCOM
#include <osmocom/crypt/gprs_cipher.h>
#include <osmocom/gsm/a5.h>
#endif

#include "batch/singly.h"
#include "evp/support/setup.h"
#include "support/check.h"

#if WITH_IPSEC_MB || WITH_OSMOCOM
enum {
    JOBS = 600,
};

static struct trial trial_of(const char *name, size_t most_bytes)
{
    return trial_new(batch_algorithm_find(name, strlen(name)), JOBS, most_bytes, MIXED_LENGTHS);
}

/* The batch must give what the peer does, and single calls must give what the batch does. */
static void check_against(const struct trial *trial, answer_fn *peer, void *context,
                          const char *label)
{
    struct setup setup = setup_open((struct setup_settings){0});
    sliced_batch *batch = sliced_batch_new(setup.library, trial->name);

    for (size_t pass = 0; pass < 2; pass++) {
        if (pass == 0)
            trial_expect(trial, peer, context);
        else
            expect_single_calls(trial);
        CHECK(sliced_batch_run(batch, trial->jobs, trial->count) == 1, "%s fails", label);
        trial_check(trial, label);
    }
    sliced_batch_free(batch);
    setup_close(&setup);
}
#endif

#if WITH_IPSEC_MB
/* It works on whole blocks, so it gets a copy with room to spare. */
static void by_ipsec_mb(const struct trial *trial, const struct sliced_job *job, void *context)
{
    IMB_MGR *manager = context;
    const size_t size = (job->length + 7) / 8;
    const uint32_t bits = (uint32_t)job->length;
    uint8_t in[MOST_JOB_BYTES] = {0};
    uint8_t out[MOST_JOB_BYTES] = {0};
    kasumi_key_sched_t schedule;

    if (size > 0)
        memcpy(in, job->in, size);
    if (batch_tag_bytes(trial->algorithm) == 0) {
        IMB_KASUMI_INIT_F8_KEY_SCHED(manager, job->key, &schedule);
        IMB_KASUMI_F8_1_BUFFER_BIT(manager, &schedule, load_le64(job->iv), in, out, bits, 0);
    } else if (bits == 0) {
        /* It refuses an empty message, but takes one that is already framed. */
        memcpy(in, job->iv, job->iv_size);
        in[job->iv_size] = (uint8_t)(job->direction << 7 | 0x40);
        IMB_KASUMI_INIT_F9_KEY_SCHED(manager, job->key, &schedule);
        IMB_KASUMI_F9_1_BUFFER(manager, &schedule, in, 16, out);
    } else {
        IMB_KASUMI_INIT_F9_KEY_SCHED(manager, job->key, &schedule);
        IMB_KASUMI_F9_1_BUFFER_USER(manager, &schedule, load_le64(job->iv), in, bits, out,
                                    job->direction);
    }
    memcpy(job->out, out, job->out_size);
}

static void check_ipsec_mb(void)
{
    IMB_MGR *manager = alloc_mb_mgr(0);

    REQUIRE(manager != NULL, "intel-ipsec-mb does not start");
    init_mb_mgr_auto(manager, NULL);
    for (size_t i = 0; i < 4; i++) {
        const struct trial trial =
            trial_of(i % 2 == 0 ? "KASUMI-F8" : "KASUMI-F9", i < 2 ? 17 : 600);

        check_against(&trial, by_ipsec_mb, manager, "intel-ipsec-mb");
    }
    free_mb_mgr(manager);
}
#endif

#if WITH_OSMOCOM
enum {
    A5_BLOCK_BITS = 114,
    FRAMES = 2048 * 26 * 51,
};

struct radio {
    unsigned version; /* 3 or 4 */
    uint32_t frames[JOBS];
    size_t next;
};

static void by_gea(const struct trial *trial, const struct sliced_job *job, void *context)
{
    const struct radio *radio = context;
    const enum gprs_ciph_algo version = radio->version == 3 ? GPRS_ALGO_GEA3 : GPRS_ALGO_GEA4;
    uint8_t keystream[MOST_JOB_BYTES];

    (void)trial;
    REQUIRE(gprs_cipher_run(keystream, (uint16_t)job->out_size, version, (uint8_t *)job->key,
                            load_be32(job->iv), job->iv[4] / 4) == 0,
            "libosmocore lacks GEA%u", radio->version);
    for (size_t i = 0; i < job->out_size; i++)
        job->out[i] = job->in[i] ^ keystream[i];
}

static void by_a5(const struct trial *trial, const struct sliced_job *job, void *context)
{
    struct radio *radio = context;
    ubit_t bits[8 * (2 * A5_BLOCK_BITS / 8 + 1)] = {0};

    (void)trial;
    REQUIRE(osmo_a5((int)radio->version, job->key, radio->frames[radio->next++], bits,
                    bits + A5_BLOCK_BITS) == 0,
            "libosmocore lacks A5/%u", radio->version);
    for (size_t i = 0; i < job->out_size; i++)
        job->out[i] = job->in[i];
    for (size_t i = 0; i < 8 * job->out_size; i++)
        job->out[i / 8] ^= (uint8_t)(bits[i] << (7 - i % 8));
}

static void check_osmocom(unsigned version, bool is_a5)
{
    struct trial trial = trial_of("KASUMI-F8", is_a5 ? 2 * A5_BLOCK_BITS / 8 + 1 : 1523);
    struct radio radio = {.version = version};

    for (size_t i = 0; i < JOBS; i++) {
        struct sliced_job *job = &trial.jobs[i];
        uint8_t *key = (uint8_t *)job->key;
        uint8_t *iv = (uint8_t *)job->iv;

        if (version == 3)
            memcpy(key + 8, key, 8);
        store_be32(iv + 4, is_a5 ? 0x000f0000 : 0x00ff0000 | (uint32_t)random_below(2) << 26);
        if (is_a5) {
            radio.frames[i] = (uint32_t)random_below(FRAMES);
            store_be32(iv, osmo_a5_fn_count(radio.frames[i]));
            job->length = job->length < 2 * A5_BLOCK_BITS ? job->length : 2 * A5_BLOCK_BITS;
        }
    }
    check_against(&trial, is_a5 ? by_a5 : by_gea, &radio,
                  is_a5 ? "libosmocore's A5" : "libosmocore's GEA");
}
#endif

int main(void)
{
#if WITH_IPSEC_MB
    check_ipsec_mb();
#else
    skip("f8 and f9 against intel-ipsec-mb: libipsec-mb-dev is not installed");
#endif
#if WITH_OSMOCOM
    for (unsigned version = 3; version <= 4; version++) {
        check_osmocom(version, true);
        check_osmocom(version, false);
    }
#else
    skip("A5 and GEA against libosmocore: libosmocore-dev is not installed");
#endif
    singly_close();
    return check_summary();
}
