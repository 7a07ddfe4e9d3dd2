#include "openssl/report/tally.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "core/words.h"
#include "openssl/host/settings.h"
#include "openssl/report/table.h"

enum {
    FIRST_SIZE_STEP = 16, /* each later one is four times the last */
    LAST_SIZE_STEP = 65536,
    MOST_NAME_BYTES = 23,
};

/* A row that this process has used, so that it need not write the label and search again. */
struct bookmark {
    struct row *_Atomic row; /* set last */
    struct deed deed;
    unsigned least_size;
    char label[LABEL_BYTES + 1];
};

static struct tally {
    struct table *table;
    char program[16];
    atomic_size_t bookmark_count;
    struct bookmark bookmarks[TABLE_ROWS];
} * tally;

/* A program chooses its own name, which must stay one word and not start a comment. */
static void note_program(char *program, size_t room)
{
    const char *name = program_invocation_short_name;

    (void)snprintf(program, room, "%s", name != NULL && name[0] != '\0' ? name : "?");
    for (; *program != '\0'; program++)
        if (*program <= ' ' || *program > '~' || *program == TAKEN_ROW)
            *program = '?';
}

static struct tally *new_tally(const char *path)
{
    struct tally *fresh = calloc(1, sizeof *fresh);
    const char *why = "out of memory";

    if (fresh == NULL || (fresh->table = table_map(path, &why)) == NULL) {
        settings_refuse_report(stderr, path, why);
        free(fresh);
        return NULL;
    }
    note_program(fresh->program, sizeof fresh->program);
    return fresh;
}

bool tally_start(const char *path)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

    /* Whoever starts a set-user-ID program chooses its folder, its limits and its name. */
    if (path[0] == '\0' || getauxval(AT_SECURE) != 0)
        return false;
    pthread_mutex_lock(&lock);
    if (tally == NULL)
        tally = new_tally(path);

    const bool has_started = tally != NULL;

    pthread_mutex_unlock(&lock);
    return has_started;
}

static bool has_label(const struct row *row, const char *label)
{
    return row->first == label[0] && memcmp(row->rest_of_label, label + 1, LABEL_BYTES - 1) == 0;
}

/* Fails if the row is not free. Nobody waits for a row, since its taker may be killed. */
static bool take_row(struct row *row, const char *label)
{
    char text[sizeof *row + 1];
    char first = FREE_ROW;

    if (row->first != FREE_ROW || !atomic_compare_exchange_strong(&row->first, &first, TAKEN_ROW))
        return false;
    row->line_end = '\n';
    (void)snprintf(text, sizeof text, "%.*s" COUNTS_FORMAT, LABEL_BYTES, label, 0, 0, 0);
    memcpy((char *)row + 1, text + 1, sizeof *row - 1);
    row->first = label[0];
    return true;
}

/* The last row takes all that the others have no room for. */
static struct row *row_labelled(const char *label)
{
    struct row *const last = &tally->table->rows[TABLE_ROWS - 1];
    char others[LABEL_BYTES + 1];

    for (struct row *row = tally->table->rows; row < last; row++)
        if (take_row(row, label) || has_label(row, label))
            return row;
    (void)snprintf(others, sizeof others, LABEL_FORMAT, "-", MOST_NAME_BYTES, "(others)", "-", "-",
                   0U);
    return take_row(last, others) || has_label(last, others) ? last : NULL;
}

__attribute__((noinline)) static struct row *find_row(struct deed deed, unsigned least_size)
{
    char label[LABEL_BYTES + 1];

    (void)snprintf(label, sizeof label, LABEL_FORMAT, tally->program,
                   (int)smaller(strcspn(deed.names, ":"), MOST_NAME_BYTES), deed.names, deed.kernel,
                   deed.action, least_size);

    struct row *row = row_labelled(label);
    const size_t index =
        row != NULL && has_label(row, label) ? tally->bookmark_count++ : TABLE_ROWS;

    if (index < TABLE_ROWS) {
        struct bookmark *bookmark = &tally->bookmarks[index];

        bookmark->deed = deed;
        bookmark->least_size = least_size;
        memcpy(bookmark->label, label, sizeof label);
        bookmark->row = row;
    }
    return row;
}

/* The label is checked, because the file may have been emptied and given a new table. */
static struct row *row_for(struct deed deed, unsigned least_size)
{
    const size_t count = smaller(tally->bookmark_count, TABLE_ROWS);

    for (const struct bookmark *mark = tally->bookmarks; mark < tally->bookmarks + count; mark++)
        if (mark->row != NULL && mark->least_size == least_size &&
            memcmp(&mark->deed, &deed, sizeof deed) == 0 && has_label(mark->row, mark->label))
            return mark->row;
    return find_row(deed, least_size);
}

/* As on paper, one digit at a time. Sums that interleave still come out right. A space counts as 0.
 */
static void add_decimal(atomic_char *count, size_t width, uint64_t amount)
{
    for (atomic_char *digit = count + width - 1; amount > 0 && digit > count; digit--) {
        char seen = *digit;
        uint64_t sum = 0;

        do
            sum = amount + (uint64_t)(seen & 0xf);
        while (!atomic_compare_exchange_weak(digit, &seen, (char)('0' + sum % 10)));
        amount = sum / 10;
    }
}

static unsigned least_size_beside(size_t bytes)
{
    unsigned least = LAST_SIZE_STEP;

    while (least > bytes && least >= FIRST_SIZE_STEP)
        least /= 4;
    return least >= FIRST_SIZE_STEP ? least : 0;
}

void tally_add(struct deed deed, size_t bytes, uint64_t messages)
{
    const struct table *table = tally->table;
    struct row *row = memcmp(table->heading, TABLE_HEADING, sizeof table->heading) == 0
                          ? row_for(deed, least_size_beside(bytes))
                          : NULL;

    if (row == NULL)
        return;
    add_decimal(row->calls, sizeof row->calls, 1);
    add_decimal(row->messages, sizeof row->messages, messages);
    add_decimal(row->bytes, sizeof row->bytes, bytes);
}
