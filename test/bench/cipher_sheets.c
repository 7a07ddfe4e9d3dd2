/* The sheets of the block kernels, and of the GCM and XTS kernels that are built on them. */
#include <stdio.h>
#include <stdlib.h>

#include "kernel_sheets.h"
#include "modes/aead/gcm.h"
#include "modes/classic/xts.h"

enum {
    MAX_KEY_BYTES = 64,
};

static const char *const operation_names[OP_COUNT] = {
    [OP_ECB_ENCRYPT] = "ecb-encrypt",
    [OP_ECB_DECRYPT] = "ecb-decrypt",
    [OP_CBC_ENCRYPT] = "cbc-encrypt",
    [OP_CBC_DECRYPT] = "cbc-decrypt",
    [OP_CFB_ENCRYPT] = "cfb-encrypt",
    [OP_CFB_DECRYPT] = "cfb-decrypt",
    [OP_CFB8_ENCRYPT] = "cfb8-encrypt",
    [OP_CFB8_DECRYPT] = "cfb8-decrypt",
    [OP_OFB] = "ofb",
    [OP_CTR] = "ctr",
    [OP_XTS_ENCRYPT] = "xts-encrypt",
    [OP_XTS_DECRYPT] = "xts-decrypt",
};
static const char *const xts_names[DIRECTION_COUNT] = {"xts-encrypt", "xts-decrypt"};
static const char *const gcm_names[DIRECTION_COUNT] = {"gcm-encrypt", "gcm-decrypt"};
static const char *const preparation_names[DIRECTION_COUNT] = {"prepare-encrypt",
                                                               "prepare-decrypt"};
static const char cache_note[] = "counter cache warm";

static const uint8_t key[MAX_KEY_BYTES] =
    "Whatever the key may be, a kernel takes about the same time.";

/* All that a cipher's kernels are called with, but for the data. */
struct arguments {
    struct counter_cache cache;
    struct gcm_key gcm_key;
    struct gcm_message message;
    struct key_pair xts_keys;
    uint8_t state[MAX_BLOCK_BYTES];
    const struct cipher_plan *plan;
    const struct kernel *kernel;
    const struct gcm_kernel *gcm;
    const struct xts_kernel *xts;
    size_t key_bytes;
    uint8_t *schedule;
    uint8_t *workspace;
    uint8_t *prepared[DIRECTION_COUNT];
    const void *keys[OP_COUNT];
    kernel_fn *code[OP_COUNT];
};

static void call_run(const struct entry_point *entry, void *data, size_t units)
{
    struct arguments *arguments = entry->context;

    arguments->code[entry->variant](arguments->keys[entry->variant], data, data, units,
                                    arguments->state, arguments->workspace);
}

static void call_caching_ctr(const struct entry_point *entry, void *data, size_t units)
{
    struct arguments *arguments = entry->context;

    arguments->kernel->caching_ctr(arguments->keys[OP_CTR], data, data, units, arguments->state,
                                   &arguments->cache);
}

static void call_xts(const struct entry_point *entry, void *data, size_t units)
{
    struct arguments *arguments = entry->context;

    arguments->xts->crypt[entry->variant](
        &arguments->xts_keys, data, data, units * XTS_BLOCK_BYTES, &(struct xts_tweak){0},
        arguments->keys[entry->variant == ENCRYPT ? OP_XTS_ENCRYPT : OP_XTS_DECRYPT]);
}

static void call_gcm(const struct entry_point *entry, void *data, size_t units)
{
    struct arguments *arguments = entry->context;
    const struct gcm_kernel *gcm = arguments->gcm;

    arguments->message.text_bytes = units * GCM_BLOCK_BYTES;
    (entry->note == cache_note ? gcm->crypt_caching : gcm->crypt)[entry->variant](
        &arguments->gcm_key, &arguments->message, data, data, units * GCM_BLOCK_BYTES,
        &arguments->cache);
}

static void call_set_key(const struct entry_point *entry, void *data, size_t units)
{
    const struct arguments *arguments = entry->context;

    (void)data;
    (void)units;
    arguments->kernel->set_key(arguments->schedule, key, arguments->key_bytes);
    if (!arguments->kernel->set_key_wipes)
        wipe_stack();
}

static void call_prepare(const struct entry_point *entry, void *data, size_t units)
{
    const struct arguments *arguments = entry->context;

    (void)data;
    (void)units;
    arguments->kernel->form->prepare[entry->variant](arguments->prepared[entry->variant],
                                                     arguments->schedule);
    if (!arguments->kernel->form->wipes)
        wipe_stack();
}

static void *allocate_lines(size_t size)
{
    return aligned_alloc(CACHE_LINE, round_up(size + 1, CACHE_LINE));
}

/* NULL if there is none, or this CPU cannot run it. */
static const void *built_on(const struct kernel *kernel, enum kernel_kind kind)
{
    const struct kernel_policy policy = policy_of_this_cpu();

    return best_kernel(kernels_of(kind, kernel), WORK_GCM, &policy).kernel;
}

static void make_gcm_key(struct arguments *arguments)
{
    const struct kernel_policy policy = policy_of_this_cpu();
    struct ghash_key *hash = &arguments->gcm_key.hash;

    arguments->gcm_key.cipher.storage = arguments->schedule;
    hash->kernel = (const void *)best_kernel(ghash_kernels(), WORK_PARALLEL, &policy).kernel;
    hash->table = ghash_table_in(arguments->cache.powers, arguments->gcm->powers, 0);
    memcpy(hash->h, key, sizeof hash->h);
    ghash_extend_for(hash, LONG_RUN_BLOCKS, arguments->gcm->powers);
}

static bool make_arguments(struct arguments *arguments)
{
    const struct cipher_plan *plan = arguments->plan;
    const struct kernel *kernel = arguments->kernel;
    const size_t form_bytes = kernel->form != NULL ? kernel->form->bytes : 0;

    arguments->schedule = allocate_lines(plan->cipher->schedule_bytes);
    arguments->workspace = allocate_lines(kernel->traits.workspace_bytes);
    arguments->prepared[ENCRYPT] = allocate_lines(form_bytes);
    arguments->prepared[DECRYPT] = allocate_lines(form_bytes);
    if (arguments->schedule == NULL || arguments->workspace == NULL ||
        arguments->prepared[ENCRYPT] == NULL || arguments->prepared[DECRYPT] == NULL)
        return false;

    plan->set_key(arguments->schedule, key, arguments->key_bytes);
    for (enum direction direction = 0; direction < DIRECTION_COUNT; direction++)
        if (preparation_of(kernel, direction) != NULL)
            kernel->form->prepare[direction](arguments->prepared[direction], arguments->schedule);
    for (enum operation operation = 0; operation < OP_COUNT; operation++) {
        const enum direction direction = plan->routes[operation].direction;

        arguments->code[operation] = kernel->code_for(operation);
        arguments->keys[operation] = preparation_of(kernel, direction) != NULL
                                         ? arguments->prepared[direction]
                                         : arguments->schedule;
    }
    arguments->xts = built_on(kernel, KERNEL_XTS);
    arguments->xts_keys.second.storage = arguments->schedule;
    arguments->gcm = built_on(kernel, KERNEL_GCM);
    if (arguments->gcm != NULL)
        make_gcm_key(arguments);
    return true;
}

static void list_block_entries(struct kernel_sheet *sheet, struct arguments *arguments)
{
    const struct kernel *kernel = arguments->kernel;
    const size_t block_bytes = arguments->plan->cipher->block_bytes;

    for (enum operation op = 0; op < OP_COUNT; op++) {
        const size_t unit = op == OP_CFB8_ENCRYPT || op == OP_CFB8_DECRYPT ? 1 : block_bytes;

        if (kernel->code_for(op) != NULL)
            sheet_add(sheet, (struct entry_point){operation_names[op], "", call_run, arguments, op,
                                                  unit, sheet->traits, work_of(op)});
        if (op == OP_CTR && kernel->caching_ctr != NULL)
            sheet_add(sheet, (struct entry_point){operation_names[op], cache_note, call_caching_ctr,
                                                  arguments, .unit_bytes = unit});
    }
}

static void list_mode_entries(struct kernel_sheet *sheet, struct arguments *arguments)
{
    const struct gcm_kernel *gcm = arguments->gcm;

    for (enum direction way = 0; arguments->xts != NULL && way < DIRECTION_COUNT; way++)
        sheet_add(sheet, (struct entry_point){xts_names[way], "", call_xts, arguments, way,
                                              .unit_bytes = XTS_BLOCK_BYTES});
    for (enum direction way = 0; gcm != NULL && way < DIRECTION_COUNT; way++) {
        sheet_add(sheet, (struct entry_point){gcm_names[way], "", call_gcm, arguments, way,
                                              GCM_BLOCK_BYTES, &gcm->traits, WORK_GCM});
        if (gcm->crypt_caching[way] != NULL)
            sheet_add(sheet, (struct entry_point){gcm_names[way], cache_note, call_gcm, arguments,
                                                  way, .unit_bytes = GCM_BLOCK_BYTES});
    }
}

static void list_key_entries(struct kernel_sheet *sheet, struct arguments *arguments)
{
    if (arguments->kernel->set_key != NULL)
        sheet_add(sheet, (struct entry_point){"set-key", "", call_set_key, arguments,
                                              .costed_as = sheet->traits, .work = WORK_KEY});
    for (enum direction way = 0; way < DIRECTION_COUNT; way++)
        if (preparation_of(arguments->kernel, way) != NULL)
            sheet_add(sheet, (struct entry_point){preparation_names[way], "", call_prepare,
                                                  arguments, .variant = way});
}

size_t sheet_key_bytes(const struct cipher *cipher, size_t key_bits)
{
    size_t bytes = cipher->min_key_bytes;
    const size_t wanted = key_bits > 0 ? key_bits / 8 : COSTED_KEY_BYTES;

    while (bytes < wanted && bytes < cipher->max_key_bytes && bytes < MAX_KEY_BYTES)
        bytes += cipher->key_bytes_step;
    return bytes;
}

static bool visit_cipher_kernel(const struct sheet_visitor *visitor, const struct cipher_plan *plan,
                                const struct kernel *kernel)
{
    struct arguments arguments = {.plan = plan,
                                  .kernel = kernel,
                                  .key_bytes = sheet_key_bytes(plan->cipher, visitor->key_bits)};
    struct kernel_sheet sheet = {.traits = &kernel->traits, .batch = kernel->batch};
    bool done = make_arguments(&arguments);

    snprintf(sheet.subject, sizeof sheet.subject, "%s/%zu", plan->cipher->name,
             8 * arguments.key_bytes);
    if (done) {
        list_block_entries(&sheet, &arguments);
        list_mode_entries(&sheet, &arguments);
        list_key_entries(&sheet, &arguments);
        done = visitor->visit(visitor->context, &sheet);
    }
    free(arguments.schedule);
    free(arguments.workspace);
    free(arguments.prepared[ENCRYPT]);
    free(arguments.prepared[DECRYPT]);
    return done;
}

bool visit_cipher_sheets(const struct sheet_visitor *visitor)
{
    const struct kernel_policy policy = policy_of_this_cpu();
    bool done = true;

    for (const struct cipher *const *cipher = all_ciphers; *cipher != NULL; cipher++) {
        struct cipher_plan plan;

        cipher_plan_make(&plan, *cipher, &policy, NULL);
        for (struct kernel_walk walk = cipher_kernels(*cipher); done && kernel_next(&walk);)
            if (visitor->wants(visitor->context, walk.traits))
                done = visit_cipher_kernel(visitor, &plan, walk.entry);
    }
    return done;
}
