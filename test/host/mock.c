#include "host/mock.h"

#include "host/heap.h"
#include "modes/from_ecb.h"
#include "support/check.h"
#include "support/toy_code.h"

enum {
    CACHE_NOTE = 0x1234,
};

struct mock mock;

/* In place of the real list, which the linker then leaves out. */
const struct kernel_traits *const generated_kernels[] = {&mock.kernels[0].traits, NULL};

/* A form is the schedule at its far end, so that a wrong or stale one gives a wrong answer. */
static size_t schedule_offset(void)
{
    const size_t bytes = mock.form.bytes;

    return bytes > 0 ? bytes - round_up(mock.cipher.schedule_bytes, CACHE_LINE) : 0;
}

static void prepare(void *keys, const void *schedule)
{
    mock.preparations++;
    memset(keys, 0x11, mock.form.bytes);
    memcpy((uint8_t *)keys + schedule_offset(), schedule, mock.cipher.schedule_bytes);
}

static void mock_run(struct job job)
{
    const struct kernel *wide = &mock.kernels[0];

    mock.calls++;
    CHECK(job.count > 0 && (!needs_padding(wide) || job.count % wide->batch == 0),
          "a batch of %zu was handed %zu", wide->batch, job.count);
    CHECK((uintptr_t)job.keys % CACHE_LINE == 0, "the keys are not on a cache line");
    if (wide->traits.workspace_bytes > 0) {
        REQUIRE(job.frame != NULL && (uintptr_t)job.frame % CACHE_LINE == 0, "there is no frame");
        memset(job.frame, 0, wide->traits.workspace_bytes);
    }
    job.kernel = &mock.kernels[1];
    job.block_bytes = mock.cipher.block_bytes;
    job.keys = (const uint8_t *)job.keys + schedule_offset();
    job.run = ecb_code(job.kernel, mock.plan.routes[job.operation].direction);
    if (job.operation == OP_ECB_ENCRYPT || job.operation == OP_ECB_DECRYPT)
        job.run(job.keys, job.out, job.in, job.count, job.state, NULL);
    else
        run_from_ecb(&job);
}

#define MOCK_KERNEL_FN(name, work)                                                                 \
    static void name(const void *keys, uint8_t *out, const uint8_t *in, size_t count, void *state, \
                     void *workspace)                                                              \
    {                                                                                              \
        mock_run(                                                                                  \
            (struct job){NULL, work, 0, NULL, keys, out, in, count, state, .frame = workspace});   \
    }

MOCK_KERNEL_FN(mock_ecb_encrypt, OP_ECB_ENCRYPT)
MOCK_KERNEL_FN(mock_ecb_decrypt, OP_ECB_DECRYPT)
MOCK_KERNEL_FN(mock_cbc_decrypt, OP_CBC_DECRYPT)
MOCK_KERNEL_FN(mock_cfb_decrypt, OP_CFB_DECRYPT)
MOCK_KERNEL_FN(mock_cfb8_decrypt, OP_CFB8_DECRYPT)
MOCK_KERNEL_FN(mock_ctr, OP_CTR)
MOCK_KERNEL_FN(mock_xts_encrypt, OP_XTS_ENCRYPT)
MOCK_KERNEL_FN(mock_xts_decrypt, OP_XTS_DECRYPT)

static void mock_caching_ctr(const void *keys, uint8_t *out, const uint8_t *in, size_t blocks,
                             void *state, void *workspace)
{
    struct counter_cache *cache = workspace;

    CHECK(cache->made_for == 0 || cache->made_for == CACHE_NOTE, "a new cache is not marked empty");
    cache->made_for = CACHE_NOTE;
    memset(cache->table, 0x22, sizeof cache->table);
    mock.cached_blocks += blocks;
    mock_ctr(keys, out, in, blocks, state, NULL);
}

void plan_mock(void)
{
    cipher_plan_make(&mock.plan, &mock.cipher, &mock.policy, &watched_allocator);
}

static kernel_fn *fused_code(enum operation operation)
{
    kernel_fn *const code[OP_COUNT] = {
        [OP_ECB_ENCRYPT] = mock_ecb_encrypt,
        [OP_ECB_DECRYPT] = mock_ecb_decrypt,
        [OP_CBC_DECRYPT] = mock_cbc_decrypt,
        [OP_CFB_DECRYPT] = mock_cfb_decrypt,
        [OP_CFB8_DECRYPT] = needs_padding(&mock.kernels[0]) ? NULL : mock_cfb8_decrypt,
        [OP_CTR] = mock_ctr,
        [OP_XTS_ENCRYPT] = mock_xts_encrypt,
        [OP_XTS_DECRYPT] = mock_xts_decrypt,
    };

    return code[operation];
}

DEFINE_TOY_CODE(ecb_alone, [OP_ECB_ENCRYPT] = mock_ecb_encrypt, [OP_ECB_DECRYPT] = mock_ecb_decrypt)

void make_mock(const struct cipher *real, struct shape shape)
{
    struct kernel *portable = &mock.kernels[1];

    memset(&mock, 0, sizeof mock);
    mock.cipher = *real;
    mock.key_bytes = real == &des_cipher ? real->max_key_bytes : real->min_key_bytes;
    mock.cipher.reference = portable;
    *portable = *real->reference;
    portable->traits.name = "portable";
    portable->traits.primitive = &mock.cipher;
    mock.form = (struct key_form){"mock", shape.form_bytes, .prepare = {prepare, prepare}};
    mock.kernels[0] = (struct kernel){
        .traits = {"wide", .constant_time = true, .primitive = &mock.cipher},
        .batch = shape.batch,
        .tail = shape.tail,
        .form = shape.form_bytes > 0 ? &mock.form : NULL,
        .traits.workspace_bytes = (uint32_t)shape.frame_bytes,
        .code_for = shape.fused ? fused_code : ecb_alone,
        .caching_ctr = shape.fused && shape.tail == TAIL_SCALED ? mock_caching_ctr : NULL,
    };
    set_toy_cost(&mock.costs,
                 (struct toy_cost){"portable", WORK_PARALLEL, 1, .per_pass = MOCK_BLOCK_COST});
    set_toy_cost(&mock.costs, (struct toy_cost){"wide", WORK_PARALLEL, (uint32_t)shape.batch,
                                                .per_pass = shape.cost * MOCK_BLOCK_COST});
    mock.policy = (struct kernel_policy){0, CONSTANT_TIME_PREFERRED, generated_kernels, 1,
                                         .profile = &mock.costs.profile};
    plan_mock();
}
