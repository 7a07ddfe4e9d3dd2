#include "progress.h"

#include <stdio.h>
#include <unistd.h>

#include "common/clock.h"

static const double seconds_between_lines = 0.25;

/* The cursor waits at the line's start, so that an error's message can take the line over. */
static void show(const char *line)
{
    fprintf(stderr, "%-36s\r", line);
}

struct progress progress_start(uint64_t expected_bytes, int output)
{
    return (struct progress){.is_wanted = isatty(STDERR_FILENO) && !isatty(output),
                             .expected_bytes = expected_bytes,
                             .started_at = seconds_now()};
}

void progress_add(struct progress *progress, uint64_t bytes)
{
    const double now = seconds_now();
    char share[sizeof " (100%)"] = "";
    char line[64];

    progress->bytes += bytes;
    if (!progress->is_wanted || now < progress->shown_at + seconds_between_lines)
        return;
    progress->shown_at = now;

    const double megabytes = (double)progress->bytes / 1e6;

    if (progress->bytes <= progress->expected_bytes)
        snprintf(share, sizeof share, " (%.0f%%)",
                 1e8 * megabytes / (double)progress->expected_bytes);
    snprintf(line, sizeof line, "%.1f MB%s at %.0f MB/s", megabytes, share,
             megabytes / (now - progress->started_at));
    show(line);
}

void progress_end(const struct progress *progress)
{
    if (progress->shown_at > 0)
        show("");
}
