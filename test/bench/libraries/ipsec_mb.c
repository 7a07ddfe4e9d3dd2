/* intel-ipsec-mb, one message at a time: by its direct calls where it has them, or else as a job.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libraries/symbols.h"
#include "tier.h"

#if BENCH_HAS_IPSEC_MB

#define NO_COMPAT_IMB_API_053
#include <endian.h>
#include <fnmatch.h>
#include <intel-ipsec-mb.h>

enum {
    MAX_JOB_BYTES = 65520, /* its lanes count in 16 bits */
    MAX_KASUMI_BYTES = 2500,
    AES_SCHEDULE_BYTES = 15 * IMB_AES_BLOCK_SIZE,
    DES_KEY_BYTES = 8,
    CHACHA_NONCE_BYTES = 12,
};

struct session {
    struct gcm_key_data gcm_key;
    struct gcm_context_data gcm;
    _Alignas(16) uint8_t aes_keys[2][AES_SCHEDULE_BYTES];
    uint64_t des_keys[3][IMB_DES_KEY_SCHED_SIZE / sizeof(uint64_t)];
    const void *triple_des_keys[3];
    kasumi_key_sched_t kasumi_key;
    uint8_t iv[IMB_AES_BLOCK_SIZE];
    IMB_JOB request;
    const struct job *job;
    const struct service *service;
};

struct service {
    const char *name; /* a shell pattern */
    bool (*run)(struct session *session, const struct call *call);
    size_t most_bytes;
    IMB_CIPHER_MODE mode;
    IMB_HASH_ALG hash;
    size_t digest_bytes;
};

static IMB_MGR *manager;
static IMB_MGR *sse_manager; /* the only one that uses SHA-NI on every CPU that has it */

/* It has no mask, but a manager for each generation of CPU and flags for the extensions. */
static bool load(const struct library_setup *setup, char text[TEXT_SIZE])
{
    static const struct {
        cpu_features needs;
        const char *initialise;
        IMB_ARCH architecture;
    } generations[] = {
        {CPU_AVX512, "init_mb_mgr_avx512", IMB_ARCH_AVX512},
        {CPU_AVX2 | CPU_BMI2, "init_mb_mgr_avx2", IMB_ARCH_AVX2},
        {CPU_AVX, "init_mb_mgr_avx", IMB_ARCH_AVX},
        {0, "init_mb_mgr_sse", IMB_ARCH_SSE},
    };
    const cpu_features lacking = ~features_of_this_cpu() | setup->masked;
    IMB_MGR *(*allocate)(uint64_t flags) = NULL;
    const char *(*version)(void) = NULL;
    init_mb_mgr_t initialise = NULL;
    init_mb_mgr_t initialise_sse = NULL;
    size_t chosen = 0;

    while ((generations[chosen].needs & lacking) != 0)
        chosen++;

    const struct symbol symbols[] = {{"alloc_mb_mgr", (void *)&allocate},
                                     {"imb_get_version_str", (void *)&version},
                                     {generations[chosen].initialise, (void *)&initialise},
                                     {"init_mb_mgr_sse", (void *)&initialise_sse},
                                     {NULL, NULL}};

    snprintf(text, TEXT_SIZE, "intel-ipsec-mb needs SSE4, AES-NI and PCLMULQDQ");
    if ((lacking & (CPU_SSSE3 | CPU_AESNI | CPU_PCLMUL)) != 0 ||
        !load_symbols(setup->path, symbols, text))
        return false;

    /* It uses VAES only beside GFNI, and no tier masks the first without the second. */
    const uint64_t flags = ((lacking & CPU_SHA) != 0 ? IMB_FLAG_SHANI_OFF : 0) |
                           ((lacking & CPU_GFNI) != 0 ? IMB_FLAG_GFNI_OFF : 0);

    manager = allocate(flags);
    sse_manager = manager != NULL ? allocate(flags) : NULL;
    if (sse_manager != NULL) {
        initialise(manager);
        initialise_sse(sse_manager);
    }

    const bool ready =
        sse_manager != NULL && manager->used_arch == generations[chosen].architecture;

    snprintf(text, TEXT_SIZE, "intel-ipsec-mb %s%s", version(), ready ? "" : " does not start");
    return ready;
}

/* 0, 1 or 2, for AES's three sizes of key. */
static size_t key_rank(const struct session *session)
{
    return (session->job->algorithm.key_bytes - IMB_KEY_128_BYTES) / 8;
}

static bool run_gcm(struct session *session, const struct call *call)
{
    const struct job *job = session->job;
    const size_t rank = key_rank(session);
    const aes_gcm_pre_t expand[] = {manager->gcm128_pre, manager->gcm192_pre, manager->gcm256_pre};
    const aes_gcm_enc_dec_t crypt[][3] = {
        {manager->gcm128_enc, manager->gcm192_enc, manager->gcm256_enc},
        {manager->gcm128_dec, manager->gcm192_dec, manager->gcm256_dec},
    };
    uint8_t tag[AEAD_TAG_SIZE];

    if (call->key != NULL)
        expand[rank](call->key, &session->gcm_key);
    crypt[job->decrypt][rank](&session->gcm_key, &session->gcm, call->data, call->data, job->bytes,
                              call->iv, NULL, 0, job->decrypt ? tag : call->tag, sizeof tag);
    return !job->decrypt || memcmp(tag, call->tag, sizeof tag) == 0;
}

static bool submit(struct session *session, const struct call *call)
{
    IMB_JOB *request = &session->request;
    const IMB_HASH_ALG hash = request->hash_alg;
    IMB_MGR *queue = hash == IMB_AUTH_SHA_1 || hash == IMB_AUTH_SHA_256 ? sse_manager : manager;

    request->src = call->data;
    request->dst = call->data;
    request->auth_tag_output = call->tag;
    /* The quicker way in, for the modes that have it. */
    if (request->cipher_mode == IMB_CIPHER_CBC || request->cipher_mode == IMB_CIPHER_CNTR)
        return IMB_SUBMIT_CIPHER_BURST_NOCHECK(manager, request, 1, request->cipher_mode,
                                               request->cipher_direction,
                                               request->key_len_in_bytes) == 1;
    *IMB_GET_NEXT_JOB(queue) = *request;

    const IMB_JOB *done = IMB_SUBMIT_JOB_NOCHECK(queue);

    if (done == NULL)
        done = IMB_FLUSH_JOB(queue);
    return done != NULL && done->status == IMB_STATUS_COMPLETED;
}

/* It keeps nothing between jobs, so the IV with which a stream goes on is worked out here. */
static bool submit_in_stream(struct session *session, const struct call *call)
{
    const struct job *job = session->job;
    const size_t iv_bytes = job->algorithm.iv_bytes;
    uint8_t next[IMB_AES_BLOCK_SIZE];

    session->request.iv = call->iv != NULL ? call->iv : session->iv;
    if (job->new_iv || iv_bytes == 0)
        return submit(session, call);

    const uint8_t *last_block = call->data + job->bytes - iv_bytes;
    const bool counts = job->algorithm.chaining == CHAIN_CTR;

    memcpy(next, counts ? session->request.iv : last_block, iv_bytes);
    if (!submit(session, call))
        return false;
    if (counts) {
        uint32_t count = 0;

        memcpy(&count, next + sizeof next - sizeof count, sizeof count);
        count = htobe32(be32toh(count) + (uint32_t)(job->bytes / sizeof next));
        memcpy(next + sizeof next - sizeof count, &count, sizeof count);
    }
    memcpy(session->iv, counts || job->decrypt ? next : last_block, iv_bytes);
    return true;
}

static bool run_aes(struct session *session, const struct call *call)
{
    const keyexp_t expand[] = {manager->keyexp_128, manager->keyexp_192, manager->keyexp_256};

    if (call->key != NULL) {
        expand[key_rank(session)](call->key, session->aes_keys[0], session->aes_keys[1]);
        session->request.enc_keys = session->aes_keys[0];
        session->request.dec_keys = session->aes_keys[1];
    }
    return submit_in_stream(session, call);
}

/* A job writes the tag that it finds, and leaves the comparison to its caller. */
static bool submit_aead(struct session *session, const struct call *call,
                        bool (*run)(struct session *session, const struct call *call))
{
    uint8_t tag[AEAD_TAG_SIZE];
    struct call opening = *call;

    if (!session->job->decrypt)
        return run(session, call);
    opening.tag = tag;
    return run(session, &opening) && memcmp(tag, call->tag, sizeof tag) == 0;
}

static bool run_ccm(struct session *session, const struct call *call)
{
    session->request.chain_order =
        session->job->decrypt ? IMB_ORDER_CIPHER_HASH : IMB_ORDER_HASH_CIPHER;
    return submit_aead(session, call, run_aes);
}

static bool run_chacha20(struct session *session, const struct call *call)
{
    IMB_JOB *request = &session->request;

    if (call->key != NULL)
        request->enc_keys = request->dec_keys = call->key;
    request->iv_len_in_bytes = CHACHA_NONCE_BYTES;
    request->iv = call->iv + session->job->algorithm.iv_bytes - CHACHA_NONCE_BYTES;
    return submit(session, call);
}

static bool run_chacha20_poly1305(struct session *session, const struct call *call)
{
    return submit_aead(session, call, run_chacha20);
}

static bool run_des(struct session *session, const struct call *call)
{
    const size_t keys = session->job->algorithm.key_bytes / DES_KEY_BYTES;
    IMB_JOB *request = &session->request;

    if (call->key != NULL) {
        for (size_t i = 0; i < keys; i++)
            IMB_DES_KEYSCHED(manager, session->des_keys[i], call->key + i * DES_KEY_BYTES);
        for (size_t i = 0; i < 3; i++)
            session->triple_des_keys[i] = session->des_keys[i < keys ? i : 0];
        request->enc_keys = keys > 1 ? (void *)session->triple_des_keys : session->des_keys;
        request->dec_keys = request->enc_keys;
        request->key_len_in_bytes = keys > 1 ? 3 * DES_KEY_BYTES : DES_KEY_BYTES;
    }
    return submit_in_stream(session, call);
}

static bool run_kasumi(struct session *session, const struct call *call)
{
    const uint32_t bytes = (uint32_t)session->job->bytes;
    const bool is_f9 = session->job->algorithm.kind == KIND_MAC;
    kasumi_key_sched_t *key = &session->kasumi_key;
    uint64_t iv = 0;

    memcpy(&iv, call->iv, sizeof iv);
    if (call->key != NULL && (is_f9 ? IMB_KASUMI_INIT_F9_KEY_SCHED(manager, call->key, key)
                                    : IMB_KASUMI_INIT_F8_KEY_SCHED(manager, call->key, key)) != 0)
        return false;
    if (is_f9)
        IMB_KASUMI_F9_1_BUFFER_USER(manager, key, iv, call->data, 8 * bytes, call->tag, 0);
    else
        IMB_KASUMI_F8_1_BUFFER(manager, key, iv, call->data, call->data, bytes);
    return true;
}

static bool run_sha256(struct session *session, const struct call *call)
{
    if ((sse_manager->features & IMB_FEATURE_SHANI) != 0 && session->job->bytes <= MAX_JOB_BYTES)
        return submit(session, call);
    IMB_SHA256(manager, call->data, session->job->bytes, call->tag);
    return true;
}

static bool run_sha1(struct session *session, const struct call *call)
{
    if ((sse_manager->features & IMB_FEATURE_SHANI) != 0 && session->job->bytes <= MAX_JOB_BYTES)
        return submit(session, call);
    IMB_SHA1(manager, call->data, session->job->bytes, call->tag);
    return true;
}

static bool run_sha384(struct session *session, const struct call *call)
{
    IMB_SHA384(manager, call->data, session->job->bytes, call->tag);
    return true;
}

static bool run_sha512(struct session *session, const struct call *call)
{
    IMB_SHA512(manager, call->data, session->job->bytes, call->tag);
    return true;
}

static const struct service *find_service(const struct job *job)
{
    static const struct service services[] = {
        {"AES-*-GCM", run_gcm, .most_bytes = MAX_MESSAGE_BYTES},
        {"AES-*-CTR", run_aes, MAX_MESSAGE_BYTES, .mode = IMB_CIPHER_CNTR},
        {"AES-*-CBC", run_aes, MAX_JOB_BYTES, .mode = IMB_CIPHER_CBC},
        {"AES-*-ECB", run_aes, MAX_JOB_BYTES, .mode = IMB_CIPHER_ECB},
        {"AES-128-CCM", run_ccm, MAX_JOB_BYTES, IMB_CIPHER_CCM, IMB_AUTH_AES_CCM, AEAD_TAG_SIZE},
        {"AES-256-CCM", run_ccm, MAX_JOB_BYTES, IMB_CIPHER_CCM, IMB_AUTH_AES_CCM, AEAD_TAG_SIZE},
        {"CHACHA20", run_chacha20, MAX_MESSAGE_BYTES, .mode = IMB_CIPHER_CHACHA20},
        {"CHACHA20-POLY1305", run_chacha20_poly1305, MAX_MESSAGE_BYTES,
         IMB_CIPHER_CHACHA20_POLY1305, IMB_AUTH_CHACHA20_POLY1305, AEAD_TAG_SIZE},
        {"DES-CBC", run_des, MAX_JOB_BYTES, .mode = IMB_CIPHER_DES},
        {"DES-EDE*-CBC", run_des, MAX_JOB_BYTES, .mode = IMB_CIPHER_DES3},
        {"KASUMI-F[89]", run_kasumi, .most_bytes = MAX_KASUMI_BYTES},
        {"SHA2-256", run_sha256, MAX_MESSAGE_BYTES, IMB_CIPHER_NULL, IMB_AUTH_SHA_256,
         IMB_SHA256_DIGEST_SIZE_IN_BYTES},
        {"SHA1", run_sha1, MAX_MESSAGE_BYTES, IMB_CIPHER_NULL, IMB_AUTH_SHA_1,
         IMB_SHA1_DIGEST_SIZE_IN_BYTES},
        {"SHA2-384", run_sha384, .most_bytes = MAX_MESSAGE_BYTES},
        {"SHA2-512", run_sha512, .most_bytes = MAX_MESSAGE_BYTES},
    };
    const bool goes_on = !job->new_iv && job->algorithm.iv_bytes > 0;

    /* A stream can be taken up only between whole blocks, and f8's not at all. */
    if (goes_on &&
        (job->algorithm.chaining == CHAIN_OTHER || job->bytes % job->algorithm.iv_bytes != 0))
        return NULL;
    for (size_t i = 0; i < sizeof services / sizeof services[0]; i++)
        if (fnmatch(services[i].name, job->algorithm.name, 0) == 0 &&
            job->bytes <= services[i].most_bytes)
            return &services[i];
    return NULL;
}

static void *open_session(const struct job *job)
{
    const struct service *service = find_service(job);
    struct session *session =
        service != NULL ? aligned_alloc(_Alignof(struct session), sizeof *session) : NULL;

    if (session == NULL)
        return NULL;
    session->job = job;
    session->service = service;
    session->request = (IMB_JOB){
        .cipher_mode = service->mode,
        .cipher_direction = job->decrypt ? IMB_DIR_DECRYPT : IMB_DIR_ENCRYPT,
        .chain_order = service->hash != 0 ? IMB_ORDER_HASH_CIPHER : IMB_ORDER_CIPHER_HASH,
        .key_len_in_bytes = job->algorithm.key_bytes,
        .iv_len_in_bytes = job->algorithm.iv_bytes,
        .msg_len_to_cipher_in_bytes = job->bytes,
        .hash_alg = service->hash != 0 ? service->hash : IMB_AUTH_NULL,
        .msg_len_to_hash_in_bytes = job->bytes,
        .auth_tag_output_len_in_bytes = service->digest_bytes,
    };
    return session;
}

static bool run(void *opaque, const struct call *call)
{
    struct session *session = opaque;

    return session->service->run(session, call);
}

const struct library ipsec_mb_library = {
    .load = load,
    .open = open_session,
    .run = run,
    .close = free,
};

#else

static bool load(const struct library_setup *setup, char text[TEXT_SIZE])
{
    snprintf(text, TEXT_SIZE, "%s: the build found no intel-ipsec-mb.h", setup->path);
    return false;
}

const struct library ipsec_mb_library = {.load = load};

#endif
