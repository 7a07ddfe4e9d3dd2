#include "openssl/report/table.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

static char *mapping;
static size_t mapping_bytes;
static struct sigaction earlier_action;

/* If someone empties the file, the program goes on with memory of its own, which has no heading. */
static void survive_truncation(int number, siginfo_t *fault, void *context)
{
    const bool was_sent = fault->si_code <= 0;

    (void)context;
    if (!was_sent && (uintptr_t)fault->si_addr - (uintptr_t)mapping < mapping_bytes &&
        /* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): it is a bare system call. */
        mmap(mapping, mapping_bytes, PROT_READ | PROT_WRITE,
             MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED)
        return;
    /* It is not ours. A fault comes again by itself. */
    sigaction(number, &earlier_action, NULL);
    if (was_sent)
        raise(number);
}

/* At least half of it, since a server needs rows long after it has started. */
static bool ends_in_table_with_room(int file, off_t size)
{
    const off_t start = size - (off_t)sizeof(struct table);
    char heading[sizeof TABLE_HEADING] = "";
    char first = 0;

    return start >= 0 && pread(file, heading, sizeof heading - 1, start) > 0 &&
           strcmp(heading, TABLE_HEADING) == 0 &&
           pread(file, &first, 1, start + (off_t)offsetof(struct table, rows[TABLE_ROWS / 2])) >
               0 &&
           first == FREE_ROW;
}

/* In one write, so that two processes' tables cannot mix. Returns where it ends, or -1. */
static off_t append_table(int file, off_t size)
{
    struct rlimit limit;

    /* The write would raise SIGXFSZ. */
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 &&
        (rlim_t)size + sizeof(struct table) > limit.rlim_cur) {
        errno = EFBIG;
        return -1;
    }

    struct table *blank = malloc(sizeof *blank);

    if (blank == NULL)
        return -1;
    memset(blank, FREE_ROW, sizeof *blank);
    memcpy(blank->heading, TABLE_HEADING, sizeof blank->heading);
    blank->line_end = '\n';

    const ssize_t written = write(file, blank, sizeof *blank);
    const int error = written < 0 ? errno : ENOSPC;

    free(blank);
    errno = error;
    return written == sizeof *blank ? lseek(file, 0, SEEK_CUR) : -1;
}

static struct table *map_table(int file, off_t size)
{
    const struct sigaction guard = {.sa_sigaction = survive_truncation,
                                    .sa_flags = SA_SIGINFO | SA_ONSTACK};
    const off_t end = ends_in_table_with_room(file, size) ? size : append_table(file, size);

    if (end < 0)
        return NULL;

    const off_t start = end - (off_t)sizeof(struct table);
    const off_t first_page = start - start % sysconf(_SC_PAGESIZE);

    mapping_bytes = (size_t)(end - first_page);
    mapping = mmap(NULL, mapping_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file, first_page);
    if (mapping == MAP_FAILED)
        return NULL;
    sigaction(SIGBUS, &guard, &earlier_action);
    return (struct table *)(mapping + (start - first_page));
}

/* Through a link, another user could make root write to a file of their choice. */
static const char *objection_to(const struct stat *status)
{
    if (S_ISLNK(status->st_mode))
        return "it is a symbolic link";
    if (!S_ISREG(status->st_mode))
        return "it is not a regular file";
    return status->st_nlink > 1 ? "it has another hard link" : NULL;
}

struct table *table_map(const char *path, const char **why)
{
    struct table *table = NULL;
    struct stat status;

    /* Before it is opened too, since opening a pipe or a device has effects. */
    *why = lstat(path, &status) == 0 ? objection_to(&status) : NULL;
    if (*why != NULL)
        return NULL;

    /* Sizes, and the moments at which they change, are not for other users to see. */
    const int file = open(path, O_RDWR | O_APPEND | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
                          S_IRUSR | S_IWUSR);

    if (file >= 0 && fstat(file, &status) == 0 && (*why = objection_to(&status)) == NULL)
        table = map_table(file, status.st_size);
    if (table == NULL && *why == NULL)
        *why = strerror(errno);
    if (file >= 0)
        close(file);
    return table;
}
