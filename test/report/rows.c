#include "report/rows.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/check.h"

static char path[] = "/tmp/sliced-report-XXXXXX";

static void remove_report(void)
{
    unlink(path);
}

struct setup setup_with_report(void)
{
    REQUIRE(close(mkstemp(path)) == 0 && atexit(remove_report) == 0, "cannot make %s", path);
    setenv("SLICED_REPORT", path, 1);

    const struct setup setup =
        setup_open_alone((struct setup_settings){.constant_time = "required"});

    unsetenv("SLICED_REPORT");
    return setup;
}

const char *report_path(void)
{
    return path;
}

struct sums sums_of(const char *algorithm, const char *action)
{
    FILE *file = fopen(path, "re");
    struct sums sums = {0};
    char *line = NULL;
    size_t room = 0;

    REQUIRE(file != NULL, "cannot read %s", path);
    while (getline(&line, &room, file) > 0) {
        struct sums row = {0};
        char name[64];
        char deed[64];

        /* NOLINTNEXTLINE(cert-err34-c): a count that overflowed would fail the test. */
        if (sscanf(line, "%*s %63s %63s %63s %*u %" SCNu64 " %" SCNu64 " %" SCNu64, name,
                   row.kernel, deed, &row.calls, &row.messages, &row.bytes) == 6 &&
            strcmp(name, algorithm) == 0 && (action == NULL || strcmp(deed, action) == 0)) {
            row.calls += sums.calls;
            row.messages += sums.messages;
            row.bytes += sums.bytes;
            sums = row;
        }
    }
    free(line);
    fclose(file);
    return sums;
}
