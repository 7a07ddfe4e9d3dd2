#include "costs/row_calls.h"

#include "core/bytes.h"
#include "costs/needed.h"
#include "modes/run.h"
#include "support/plain_allocator.h"
#include "table.h"

struct tour {
    struct cost_row *rows;
    size_t count;
    const struct row_meter *meter;
    uint8_t *data;
};

static void call_route(const struct entry_point *entry, void *data, size_t units)
{
    static uint8_t state[MAX_BLOCK_BYTES];

    run_blocks(entry->context, (enum operation)entry->variant, data, data, units, state);
}

static enum operation next_operation(struct cost_row *row)
{
    const uint32_t operations = operations_for((const void *)row->kernel, row->work);

    do
        row->operation = (row->operation + 1) % OP_COUNT;
    while ((operations & OP_BIT(row->operation)) == 0);
    return row->operation;
}

/* Under a profile in which it costs nothing, a named kernel gets every block. */
static bool meter_route(const struct tour *tour, struct cost_row *row)
{
    const struct kernel *kernel = (const void *)row->kernel;
    const struct cipher *cipher = row->kernel->primitive;
    const enum operation operation = next_operation(row);
    const struct cost free_of_charge = {cost_key(row->kernel->name, row->work), .blocks = 1};
    struct cost costs[2] = {0};
    const struct profile profile = {.costs = costs, .slot_count = COUNT_OF(costs)};
    struct kernel_policy policy = policy_of_this_cpu();
    struct cipher_plan plan;
    struct cipher_key key;

    costs[cost_slot(&profile, free_of_charge.key)] = free_of_charge;
    policy.named = &row->kernel;
    policy.named_count = 1;
    policy.profile = &profile;
    cipher_plan_make(&plan, cipher, &policy, &plain_allocator);

    const struct route_step *step = plan.routes[operation].steps;
    uint8_t *storage = allocate_aligned(&plain_allocator, plan.storage_bytes);

    if (storage == NULL)
        return false;
    cipher_key_init(&key, &plan, storage);
    cipher_key_set(&key, tour->data, sheet_key_bytes(cipher, 0));
    choose_lengths(row, row->work == WORK_SERIAL ? 1 : kernel->batch,
                   row->work == WORK_SERIAL ? TAIL_SCALED : kernel->tail, cipher->block_bytes);
    tour->meter->work(row,
                      &(struct entry_point){.call = call_route,
                                            .context = &key,
                                            .variant = operation,
                                            .unit_bytes = cipher->block_bytes},
                      tour->data);

    const bool ran = step->kernel == kernel && step->least_blocks == 1 &&
                     ((step->needs & WORKSPACE_BIT) == 0 || key.workspace.ticket != 0);

    cipher_key_destroy(&key);
    release_aligned(&plain_allocator, storage);
    return ran;
}

static bool meter_row(const struct tour *tour, struct cost_row *row,
                      const struct kernel_sheet *sheet)
{
    const struct entry_point *const end = sheet->entries + sheet->count;
    const struct entry_point *entry = sheet->entries;

    if (row->kernel->kind == KERNEL_BLOCK && row->work != WORK_KEY) {
        for (; entry < end; entry++)
            if (entry->unit_bytes == 0 && entry->costed_as == NULL)
                tour->meter->preparation(row, entry, tour->data);
        return meter_route(tour, row);
    }
    while (entry < end && (entry->costed_as != row->kernel || entry->work != row->work))
        entry++;
    if (entry == end)
        return false;
    if (row->kernel->kind == KERNEL_LANES) {
        choose_lengths(row, sheet->batch, TAIL_PADDED, entry->unit_bytes);
        row->points[FEW].units = sheet->batch;
    } else if (row->work != WORK_KEY) {
        choose_lengths(row, sheet->batch, TAIL_SCALED, entry->unit_bytes);
    }
    tour->meter->work(row, entry, tour->data);
    return true;
}

static bool is_on_sheet(const struct cost_row *row, const struct kernel_traits *sheet_kernel)
{
    return row->kernel == sheet_kernel || row->kernel->primitive == sheet_kernel;
}

static bool has_rows(void *context, const struct kernel_traits *kernel)
{
    const struct tour *tour = context;

    for (size_t i = 0; i < tour->count; i++)
        if (is_on_sheet(&tour->rows[i], kernel))
            return true;
    return false;
}

static bool meter_sheet(void *context, const struct kernel_sheet *sheet)
{
    const struct tour *tour = context;

    for (struct cost_row *row = tour->rows; row < tour->rows + tour->count; row++) {
        if (is_on_sheet(row, sheet->traits) && !meter_row(tour, row, sheet)) {
            complain("%s could not be made to run", row->kernel->name);
            return false;
        }
    }
    return true;
}

bool meter_our_rows(const struct row_meter *meter, struct cost_row *rows, size_t count,
                    uint8_t *data)
{
    struct tour tour = {.rows = rows, .count = count, .meter = meter};

    tour.data = data;
    return visit_kernel_sheets(&(struct sheet_visitor){has_rows, meter_sheet, &tour, 0});
}
