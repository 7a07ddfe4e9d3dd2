/* The walk over all sheets, and those of GHASH and the digests. */
#include "kernel_sheets.h"

#include <stdio.h>
#include <stdlib.h>

#include "primitives/hash/digest.h"
#include "primitives/polyhash/ghash.h"

struct kernel_policy policy_of_this_cpu(void)
{
    const struct cpu_report report = cpu_read_report();
    const struct cpu_model model = cpu_model_of(&report);

    return (struct kernel_policy){cpu_decode(&report), CONSTANT_TIME_PREFERRED,
                                  .profile = profile_for(&model),
                                  .avoids_512_bits = cpu_is_slowed_by_512_bits(&model)};
}

size_t listed_cycles(const struct kernel_sheet *sheet, const struct entry_point *entry)
{
    const struct cost *cost =
        entry->costed_as != NULL
            ? profile_cost(policy_of_this_cpu().profile, entry->costed_as->name, entry->work)
            : NULL;

    return cost != NULL ? cost_of(cost, entry->unit_bytes > 0 ? sheet->batch : 1) / TICKS_PER_CYCLE
                        : 0;
}

static void call_ghash(const struct entry_point *entry, void *data, size_t units)
{
    static uint8_t hash[GHASH_BLOCK_BYTES];
    const struct ghash_key *ghash = entry->context;

    ghash->kernel->absorb(&ghash->table, hash, data, units);
}

static void call_digest(const struct entry_point *entry, void *data, size_t units)
{
    static union digest_state state;

    digest_function_for(entry->context, units)(&state, data, units);
}

static bool visit_digest_kernel(const struct sheet_visitor *visitor, const struct digest *digest,
                                const struct digest_kernel *entry)
{
    struct digest_kernel kernel = *entry;
    struct kernel_sheet sheet = {&entry->traits, "", .batch = 1};

    (void)snprintf(sheet.subject, sizeof sheet.subject, "%s", digest->name);
    sheet_add(&sheet, (struct entry_point){"compress", "", call_digest, &kernel, 0,
                                           digest->block_bytes, sheet.traits, WORK_SERIAL});
    return visitor->visit(visitor->context, &sheet);
}

static bool visit_ghash_kernel(const struct sheet_visitor *visitor,
                               const struct ghash_kernel *kernel)
{
    uint8_t *memory =
        aligned_alloc(CACHE_LINE, round_up(GHASH_BYTES_PER_POWER * kernel->powers, CACHE_LINE));
    struct ghash_key ghash = {.kernel = kernel, .h = "Any bytes do."};
    struct kernel_sheet sheet = {&kernel->traits, "GHASH", .batch = kernel->powers};

    if (memory == NULL)
        return false;
    ghash.table = ghash_table_in(memory, kernel->powers, 0);
    ghash_extend_for(&ghash, LONG_RUN_BLOCKS, kernel->powers);
    sheet_add(&sheet, (struct entry_point){"absorb", "", call_ghash, &ghash, 0, GHASH_BLOCK_BYTES,
                                           sheet.traits, WORK_PARALLEL});

    const bool done = visitor->visit(visitor->context, &sheet);

    free(memory);
    return done;
}

bool visit_kernel_sheets(const struct sheet_visitor *visitor)
{
    bool done = visit_cipher_sheets(visitor);

    for (struct kernel_walk walk = ghash_kernels(); done && kernel_next(&walk);)
        if (visitor->wants(visitor->context, walk.traits))
            done = visit_ghash_kernel(visitor, walk.entry);
    for (const struct digest *const *digest = all_digests; *digest != NULL; digest++)
        for (struct kernel_walk walk = digest_kernels(*digest); done && kernel_next(&walk);)
            if (visitor->wants(visitor->context, walk.traits))
                done = visit_digest_kernel(visitor, *digest, walk.entry);
    return done && visit_stream_sheets(visitor) && visit_lane_sheets(visitor);
}
