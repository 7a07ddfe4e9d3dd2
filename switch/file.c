#include "file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/attributes.h"
#include "common/text.h"

bool file_refuse(const struct file *file, const char *format, ...)
{
    va_list arguments;

    fprintf(stderr, "sliced-switch: %s is unchanged: ", file->name);
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputs(".\n", stderr);
    return false;
}

bool file_announce(const struct file *file, const char *state)
{
    if (!file->is_dry_run)
        printf("%s: %s\n", file->name, state);
    return true;
}

bool file_open(struct file *file, const char *name, bool is_dry_run)
{
    const char *why = NULL;

    *file = (struct file){name, realpath(name, NULL), .folder = -1, .is_dry_run = is_dry_run};
    if (file->path == NULL)
        return file_refuse(file, "cannot find it: %s", strerror(errno));

    char *copy = text_format("%s", file->path);

    file->folder = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    free(copy);
    /* Where the lock cannot be had, the comparison before the file is replaced has to do. */
    (void)flock(file->folder, LOCK_EX);
    if (stat(file->path, &file->status) != 0 || !S_ISREG(file->status.st_mode))
        return file_refuse(file, "it is not a regular file");
    file->text = text_read(file->path, &why);
    return file->text != NULL || file_refuse(file, "cannot read it: %s", why);
}

void file_close(struct file *file)
{
    if (file->folder >= 0)
        close(file->folder);
    free(file->text);
    free(file->path);
}

static bool print_diff(const struct file *file, const char *text)
{
    char *name = shell_word(file->name);
    char *command = text_format("diff -u --label %s --label %s %s -", name, name, name);
    /* NOLINTNEXTLINE(cert-env33-c): the only text from outside is quoted. */
    FILE *diff = popen(command, "w");
    const bool sent = diff != NULL && fputs(text, diff) >= 0;
    const int status = diff != NULL ? pclose(diff) : -1;

    free(command);
    free(name);
    return (sent && WIFEXITED(status) && WEXITSTATUS(status) <= 1) ||
           file_refuse(file, "the program \"diff\" failed");
}

static bool is_as_it_was_read(const struct file *file)
{
    const char *why = NULL;
    char *text = text_read(file->path, &why);
    const bool is_same = text != NULL && strcmp(text, file->text) == 0;

    free(text);
    return is_same;
}

static bool fill_and_rename(const struct file *file, const char *text, int copy,
                            const char *copy_path)
{
    if (dprintf(copy, "%s", text) < 0)
        return file_refuse(file, "cannot write its replacement: %s", strerror(errno));
    if (!copy_owner_and_permissions(file->path, &file->status, copy))
        return file_refuse(file, "cannot keep its owner, mode and attributes: %s", strerror(errno));
    if (fsync(copy) != 0)
        return file_refuse(file, "cannot write its replacement: %s", strerror(errno));
    if (!is_as_it_was_read(file))
        return file_refuse(file, "another program has just written to it. Try again");
    if (rename(copy_path, file->path) != 0)
        return file_refuse(file, "cannot replace it: %s", strerror(errno));
    (void)fsync(file->folder);
    return true;
}

static bool replace_through_copy(const struct file *file, const char *text)
{
    char *copy_path = text_format("%s.sliced-XXXXXX", file->path);
    const int copy = mkostemp(copy_path, O_CLOEXEC);
    const bool replaced =
        copy >= 0 ? fill_and_rename(file, text, copy, copy_path)
                  : file_refuse(file, "cannot write in its folder: %s", strerror(errno));

    if (copy >= 0 && !replaced)
        unlink(copy_path);
    if (copy >= 0)
        close(copy);
    free(copy_path);
    return replaced;
}

bool file_replace(const struct file *file, const char *text)
{
    sigset_t all;
    sigset_t usual;

    if (file->is_dry_run)
        return print_diff(file, text);
    /* Neither root nor a rename would be stopped by the mode. */
    if ((file->status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH)) == 0)
        return file_refuse(file, "it is read-only");
    if (access(file->path, W_OK) != 0)
        return file_refuse(file, "cannot write to it: %s", strerror(errno));

    /* So that an interruption leaves no copy behind. */
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &usual);
    const bool replaced = replace_through_copy(file, text);

    sigprocmask(SIG_SETMASK, &usual, NULL);
    return replaced;
}
