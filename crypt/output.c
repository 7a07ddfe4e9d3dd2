#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/attributes.h"
#include "common/text.h"

#define PARTIAL_NAME "sliced-crypt-partial-XXXXXX"

enum {
    MOST_INHERITED_DESCRIPTORS = 256,
};

/* Empty unless there is such a file. */
static char partial_path[PATH_MAX + sizeof PARTIAL_NAME];

static bool cannot_write(const struct output *output)
{
    return complain("cannot write %s: %s", output->name, strerror(errno));
}

static void remove_partial_and_die(int number)
{
    unlink(partial_path);
    signal(number, SIG_DFL);
    raise(number);
}

/* A signal that nohup or a shell has set aside stays so. */
static void catch_fatal_signals(void)
{
    static const int fatal[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                SIGALRM, SIGUSR1, SIGUSR2, SIGXCPU};
    const struct sigaction action = {.sa_handler = remove_partial_and_die};
    struct sigaction before;

    for (size_t i = 0; i < sizeof fatal / sizeof fatal[0]; i++)
        if (sigaction(fatal[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(fatal[i], &action, NULL);
}

/* Beside its path, so that a rename can put it there. Only its owner can read it. */
static bool create_partial(struct output *output)
{
    const char *slash = strrchr(output->path, '/');

    output->is_ours_to_sync = true;
    catch_fatal_signals();
    snprintf(partial_path, sizeof partial_path, "%.*s" PARTIAL_NAME,
             slash != NULL ? (int)(slash + 1 - output->path) : 0, output->path);
    output->descriptor = mkostemp(partial_path, O_CLOEXEC);
    if (output->descriptor >= 0)
        return true;
    partial_path[0] = '\0';
    return complain("cannot write in the folder of %s: %s", output->name, strerror(errno));
}

static bool open_new_file(struct output *output)
{
    struct stat link;

    if (errno != ENOENT || output->name[0] == '\0')
        return cannot_write(output);
    if (lstat(output->name, &link) == 0)
        return complain("%s is a link that leads nowhere", output->name);
    output->path = text_format("%s", output->name);
    return create_partial(output);
}

static bool open_replacement(struct output *output, struct stat status)
{
    /* Neither root nor a rename would be stopped by the mode. */
    if ((status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0)
        return complain("%s is read-only", output->name);
    output->path = realpath(output->name, NULL);
    if (output->path == NULL || access(output->path, W_OK) != 0)
        return cannot_write(output);
    status.st_mode &= S_IRWXU | S_IRWXG | S_IRWXO;
    return create_partial(output) &&
           (copy_owner_and_permissions(output->path, &status, output->descriptor) ||
            complain("cannot keep the owner and mode of %s: %s", output->name, strerror(errno)));
}

/* /dev/stdout and /dev/fd/N may lead to a file, which the caller has open and wants no other. */
static int inherited_descriptor(const struct stat *status)
{
    struct stat other;

    for (int descriptor = STDOUT_FILENO; descriptor < MOST_INHERITED_DESCRIPTORS; descriptor++)
        if (fstat(descriptor, &other) == 0 && is_same_file(status, &other) &&
            (fcntl(descriptor, F_GETFL) & (O_WRONLY | O_RDWR)) != 0)
            return descriptor;
    return -1;
}

/* Any other name means the file itself, even if a lock or a parent has it open. */
static bool names_descriptor(const char *name)
{
    return strncmp(name, "/dev/std", strlen("/dev/std")) == 0 ||
           strncmp(name, "/dev/fd/", strlen("/dev/fd/")) == 0 ||
           strncmp(name, "/proc/", strlen("/proc/")) == 0;
}

/* A terminal or a socket can be read and written without loss. */
static bool spares(const struct output *output, const struct stat *status,
                   const struct input *other, const char *role)
{
    return S_ISCHR(status->st_mode) || S_ISSOCK(status->st_mode) ||
           !is_same_file(status, &other->status) ||
           complain("the output, %s, is the same file as the %s. Name another", output->name, role);
}

bool output_open(struct output *output, const char *name, const struct input *input,
                 const struct input *key_file)
{
    const bool is_standard = strcmp(name, "-") == 0;
    struct stat status;

    *output = (struct output){is_standard ? "standard output" : name, .descriptor = -1};
    if ((is_standard ? fstat(STDOUT_FILENO, &status) : stat(name, &status)) != 0)
        return open_new_file(output);
    if (!spares(output, &status, input, "input") || !spares(output, &status, key_file, "key file"))
        return false;

    const int inherited = is_standard              ? STDOUT_FILENO
                          : names_descriptor(name) ? inherited_descriptor(&status)
                                                   : -1;

    output->is_ours_to_sync = S_ISBLK(status.st_mode);
    if (inherited >= 0)
        output->descriptor = dup(inherited);
    else if (S_ISREG(status.st_mode))
        return open_replacement(output, status);
    else /* O_EXCL refuses a disk that is mounted. */
        output->descriptor =
            open(name, O_WRONLY | O_NOCTTY | (S_ISBLK(status.st_mode) ? O_EXCL : 0));
    return output->descriptor >= 0 || cannot_write(output);
}

bool output_write(const struct output *output, const uint8_t *bytes, size_t size)
{
    while (size > 0) {
        const ssize_t written = write(output->descriptor, bytes, size);

        if (written < 0)
            return cannot_write(output);
        bytes += written;
        size -= (size_t)written;
    }
    return true;
}

bool output_sync(const struct output *output)
{
    return !output->is_ours_to_sync || fsync(output->descriptor) == 0 || cannot_write(output);
}

bool output_finish(struct output *output)
{
    if (!output_sync(output))
        return false;

    const int closed = close(output->descriptor);

    output->descriptor = -1;
    if (closed != 0 || (output->path != NULL && rename(partial_path, output->path) != 0))
        return cannot_write(output);
    partial_path[0] = '\0';
    return true;
}

void output_close(struct output *output)
{
    if (output->descriptor >= 0)
        close(output->descriptor);
    if (partial_path[0] != '\0')
        unlink(partial_path);
    free(output->path);
}
