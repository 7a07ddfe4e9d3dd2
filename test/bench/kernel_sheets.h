/* The entry points of every kernel of any kind, each with the arguments that it needs. */
#ifndef BENCH_KERNEL_SHEETS_H
#define BENCH_KERNEL_SHEETS_H

#include "core/planner.h"
#include "job.h"
#include "primitives/block/cipher.h"

enum {
    MAX_ENTRY_POINTS = 40,
};

struct entry_point {
    const char *name;
    const char *note;
    void (*call)(const struct entry_point *entry, void *data, size_t units);
    void *context;
    size_t variant;    /* tells `call` which of the context's functions is meant */
    size_t unit_bytes; /* zero if it takes no data */

    /* The row of a profile that the planner goes by for this call. */
    const struct kernel_traits *costed_as;
    enum work work;
};

/* A block kernel's sheet also has the GCM and XTS kernels that are built on it. */
struct kernel_sheet {
    const struct kernel_traits *traits;
    char subject[NAME_SIZE];
    size_t batch;
    struct entry_point entries[MAX_ENTRY_POINTS];
    size_t count;
};

struct sheet_visitor {
    /* Must refuse a kernel that this CPU cannot run. */
    bool (*wants)(void *context, const struct kernel_traits *kernel);
    bool (*visit)(void *context, const struct kernel_sheet *sheet);
    void *context;
    size_t key_bits; /* zero for 128, or the nearest that a cipher takes */
};

/* False if a visit failed, or there is no memory. */
bool visit_kernel_sheets(const struct sheet_visitor *visitor);

/* What this CPU's profile says that one batch costs. Zero if it says nothing. */
size_t listed_cycles(const struct kernel_sheet *sheet, const struct entry_point *entry);

/* This CPU's features and profile. */
struct kernel_policy policy_of_this_cpu(void);

/* The parts of visit_kernel_sheets. */
bool visit_cipher_sheets(const struct sheet_visitor *visitor);
bool visit_lane_sheets(const struct sheet_visitor *visitor);
bool visit_stream_sheets(const struct sheet_visitor *visitor);
size_t sheet_key_bytes(const struct cipher *cipher, size_t key_bits);

static inline void sheet_add(struct kernel_sheet *sheet, struct entry_point entry)
{
    if (sheet->count < MAX_ENTRY_POINTS)
        sheet->entries[sheet->count++] = entry;
}

#endif
