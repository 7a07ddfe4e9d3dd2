#include "usage.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

#define WORD "%63[!-~] "

_Static_assert(MAX_NAME_BYTES == 64, "WORD has the room");

static int compare_uses(const void *left, const void *right)
{
    const struct use *a = left;
    const struct use *b = right;

    if (strcmp(a->name, b->name) != 0)
        return strcmp(a->name, b->name);
    return strcmp(a->action, b->action) != 0 ? strcmp(a->action, b->action)
                                             : strcmp(a->kernel, b->kernel);
}

static struct use *use_like(struct usage *usage, const struct use *blank)
{
    for (size_t i = 0; i < usage->count; i++)
        if (compare_uses(&usage->uses[i], blank) == 0)
            return &usage->uses[i];
    usage->uses = or_out_of_memory(realloc(usage->uses, (usage->count + 1) * sizeof *blank));
    usage->uses[usage->count] = *blank;
    return &usage->uses[usage->count++];
}

static void add_counts(struct counts *sum, struct counts more)
{
    sum->calls += more.calls;
    sum->messages += more.messages;
    sum->bytes += more.bytes;
}

static void read_row(struct usage *usage, const char *line)
{
    struct use blank = {0};
    struct counts counts = {0};
    uint64_t least_size = 0;
    size_t size_class = 0;

    /* NOLINTNEXTLINE(cert-err34-c): the provider's counts have too few digits to overflow. */
    if (sscanf(line, "%*[^# \t] " WORD WORD WORD "%" SCNu64 "%" SCNu64 "%" SCNu64 "%" SCNu64,
               blank.name, blank.kernel, blank.action, &least_size, &counts.calls, &counts.messages,
               &counts.bytes) != 7 ||
        counts.calls == 0)
        return;
    for (; least_size >= 16 && size_class < SIZE_CLASSES - 1; least_size /= 4)
        size_class++;

    struct use *use = use_like(usage, &blank);

    add_counts(&use->total, counts);
    add_counts(&use->by_size[size_class], counts);
}

struct usage usage_read(const char *path)
{
    FILE *file = fopen(path, "re");
    struct usage usage = {0};
    char *line = NULL;
    size_t room = 0;

    if (file == NULL)
        return usage;
    while (getline(&line, &room, file) > 0) {
        usage.was_loaded = true;
        read_row(&usage, line + strspn(line, "\t"));
    }
    free(line);
    fclose(file);
    if (usage.count > 0)
        qsort(usage.uses, usage.count, sizeof *usage.uses, compare_uses);
    return usage;
}
