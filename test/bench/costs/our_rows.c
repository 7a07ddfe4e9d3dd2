/* Times our kernels. */
#include "costs/row_calls.h"

static void time_entry(struct kernel_trial *trial, const struct entry_point *entry, uint8_t *data)
{
    trial->entry = entry;
    trial->data = data;
    time_alone(trial, COST_SAMPLE_NS);
}

static void time_preparation(struct cost_row *row, const struct entry_point *entry, uint8_t *data)
{
    time_entry(&row->preparations[entry->variant], entry, data);
}

static void time_points(struct cost_row *row, const struct entry_point *entry, uint8_t *data)
{
    for (enum point point = 0; point < (row->work == WORK_KEY ? 1 : POINT_COUNT); point++) {
        row->points[point].watch.best_ns = 0;
        time_entry(&row->points[point], entry, data);
        note_time(row, point, row->points[point].watch.best_ns);
    }
}

bool time_our_rows(struct cost_row *rows, size_t count, uint8_t *data)
{
    return meter_our_rows(&(struct row_meter){time_preparation, time_points}, rows, count, data);
}
