/* A server may start programs as another user. They must not lose the policy, nor their counts. */
#include "stage.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/configuration.h"
#include "common/module.h"
#include "common/text.h"

enum {
    UNLISTED_FOLDER = 0711,
    OWNER_ONLY = 0600,
    ANYONE = 0666,
};

static bool cannot_write(const char *path)
{
    return complain("cannot write %s: %s", path, strerror(errno));
}

static bool has_sliced_on(const char *text)
{
    CONF *file = configuration_parse(text, strlen(text), NULL);
    bool is_on = file != NULL;

    for (enum audience audience = 0; is_on && audience < AUDIENCE_COUNT; audience++) {
        struct setup setup = setup_read(file, configuration_init_section(file, audience));

        is_on = setup.activates_sliced && setup.prefers_sliced;
        setup_free(&setup);
    }
    NCONF_free(file);
    return is_on;
}

static bool is_in_open_folders(const char *name)
{
    char *path = realpath(name, NULL);
    bool is_open = path != NULL;
    struct stat status;

    while (is_open && strrchr(path, '/') != path) {
        *strrchr(path, '/') = '\0';
        is_open = stat(path, &status) == 0 && (status.st_mode & S_IXOTH) != 0;
    }
    free(path);
    return is_open;
}

/* A configuration can hold PINs, so nobody may read the copy who could not read the original. */
static mode_t mode_for_copy(const char *original, int copy)
{
    struct stat status;

    if (stat(original, &status) != 0 || !is_in_open_folders(original))
        return OWNER_ONLY;

    const mode_t readers =
        fchown(copy, (uid_t)-1, status.st_gid) == 0 ? S_IRGRP | S_IROTH : S_IROTH;

    return OWNER_ONLY | (status.st_mode & readers);
}

static bool write_copy(const char *path, const char *text, const char *original)
{
    const int copy = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, OWNER_ONLY);
    const bool is_written = (copy >= 0 && dprintf(copy, "%s", text) >= 0 &&
                             fchmod(copy, mode_for_copy(original, copy)) == 0) ||
                            cannot_write(path);

    if (copy >= 0)
        close(copy);
    return is_written;
}

/* sliced-switch proves that the policy stays, and says why if it would not. */
static bool switch_on(char *path)
{
    char *arguments[] = {switch_path(), "on", path, NULL};
    posix_spawn_file_actions_t quietly;
    pid_t child = 0;
    int status = -1;

    posix_spawn_file_actions_init(&quietly);
    posix_spawn_file_actions_addopen(&quietly, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);

    const int error = posix_spawn(&child, arguments[0], &quietly, NULL, arguments, environ);

    if (error == 0)
        waitpid(child, &status, 0);
    else
        complain("cannot run %s: %s", arguments[0], strerror(error));
    posix_spawn_file_actions_destroy(&quietly);
    free(arguments[0]);
    return status == 0;
}

/* To OpenSSL, a file that is missing is an empty one. */
static bool stage_configuration(struct stage *stage)
{
    char *original = or_out_of_memory(CONF_get1_default_config_file());
    const char *why = NULL;
    char *text =
        access(original, F_OK) != 0 && errno == ENOENT ? text_empty() : text_read(original, &why);
    bool is_ready = text != NULL || complain("cannot read %s: %s", original, why);

    if (text != NULL && !has_sliced_on(text)) {
        stage->configuration = text_format("%s/openssl.cnf", stage->folder);
        is_ready = write_copy(stage->configuration, text, original) &&
                   (switch_on(stage->configuration) ||
                    complain("that is a copy of %s. The program was not run", original)) &&
                   setenv("OPENSSL_CONF", stage->configuration, 1) == 0;
    }
    free(text);
    OPENSSL_free(original);
    return is_ready;
}

/* Only a process that has our environment can learn its name. */
static bool stage_report(struct stage *stage)
{
    stage->report = text_format("%s/report-XXXXXX", stage->folder);

    const int file = mkostemp(stage->report, O_CLOEXEC);
    const bool is_made = (file >= 0 && fchmod(file, ANYONE) == 0) || cannot_write(stage->report);

    if (file >= 0)
        close(file);
    return is_made && setenv("SLICED_REPORT", stage->report, 1) == 0;
}

bool stage_open(struct stage *stage)
{
    const char *named = getenv("TMPDIR");
    const char *parent = named != NULL && named[0] != '\0' ? named : "/tmp";
    char *template = text_format("%s/sliced-run-XXXXXX", parent);

    /* In full, since the program may change its folder. */
    *stage = (struct stage){.folder = mkdtemp(template) != NULL ? realpath(template, NULL) : NULL};

    const bool has_folder = (stage->folder != NULL && chmod(stage->folder, UNLISTED_FOLDER) == 0) ||
                            cannot_write(parent);

    free(template);
    return has_folder && stage_configuration(stage) && stage_report(stage);
}

void stage_close(struct stage *stage, bool keeps_files)
{
    char *paths[] = {stage->report, stage->configuration, stage->folder};

    for (size_t i = 0; i < sizeof paths / sizeof paths[0]; i++) {
        if (paths[i] != NULL && !keeps_files)
            remove(paths[i]);
        free(paths[i]);
    }
}
