#include "run.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/text.h"
#include "print.h"
#include "stage.h"

/* As env and timeout have them. */
enum {
    COULD_NOT_PREPARE = 125,
    COULD_NOT_RUN = 126,
    NOT_FOUND = 127,
    KILLED = 128,
};

struct run {
    sigset_t awaited;
    sigset_t usual_mask;
    int status; /* as waitpid gives it */
    double cpu_seconds;
    bool has_left_processes;
};

static void block_signals(struct run *run)
{
    static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

    signal(SIGCHLD, SIG_DFL);
    sigemptyset(&run->awaited);
    for (size_t i = 0; i < sizeof awaited / sizeof awaited[0]; i++)
        sigaddset(&run->awaited, awaited[i]);
    sigprocmask(SIG_BLOCK, &run->awaited, &run->usual_mask);
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

/* Returns whether the program is among those that have ended. */
static bool reap(struct run *run, pid_t program)
{
    bool has_ended = false;
    struct rusage used;
    int status = 0;
    pid_t child = 0;

    while ((child = wait4(-1, &status, WNOHANG, &used)) > 0) {
        run->cpu_seconds += seconds_of(used.ru_utime) + seconds_of(used.ru_stime);
        if (child == program) {
            run->status = status;
            has_ended = true;
        }
    }
    run->has_left_processes = child == 0;
    return has_ended;
}

/* Returns an errno if it cannot be started. A terminal's signals reach the program by themselves.
 */
static int supervise(struct run *run, char **command)
{
    posix_spawnattr_t attributes;
    pid_t program = 0;
    siginfo_t event;

    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); /* to learn of a daemon */
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawnattr_setsigmask(&attributes, &run->usual_mask);

    const int error = posix_spawnp(&program, command[0], NULL, &attributes, command, environ);

    posix_spawnattr_destroy(&attributes);
    while (error == 0 && !reap(run, program))
        if (sigwaitinfo(&run->awaited, &event) > 0 && event.si_signo != SIGCHLD &&
            event.si_code != SI_KERNEL)
            kill(program, event.si_signo);
    return error;
}

static void show(struct usage *usage, const struct run *run, const char *program)
{
    if (!usage->was_loaded) {
        complain("%s never loaded sliced, so it would gain nothing. To load it, a program must use "
                 "OpenSSL 3, read its configuration and keep its environment",
                 program);
    } else if (usage->count == 0) {
        complain("%s loaded sliced, and used none of its algorithms", program);
    } else {
        usage_estimate(usage);
        print_usage(usage, run->cpu_seconds);
    }
}

static int end_as_it_did(int status)
{
    if (WIFEXITED(status))
        return WEXITSTATUS(status);
    prctl(PR_SET_DUMPABLE, 0, 0, 0, 0); /* a core dump of ours would replace the program's */
    signal(WTERMSIG(status), SIG_DFL);
    raise(WTERMSIG(status));
    return KILLED + WTERMSIG(status);
}

int run_with_sliced(char **command)
{
    struct run run = {0};
    struct stage stage;

    if (command[0] == NULL) {
        complain("--run needs a program");
        return COULD_NOT_PREPARE;
    }
    block_signals(&run);
    if (!stage_open(&stage)) {
        stage_close(&stage, false);
        return COULD_NOT_PREPARE;
    }

    const int error = supervise(&run, command);

    if (error != 0) {
        stage_close(&stage, false);
        complain("cannot run %s: %s", command[0], strerror(error));
        return error == ENOENT ? NOT_FOUND : COULD_NOT_RUN;
    }

    struct usage usage = usage_read(stage.report);

    signal(SIGPIPE, SIG_IGN);
    if (run.has_left_processes)
        complain(
            "%s left processes running. They go on counting in %s; remove its folder once they "
            "have ended",
            command[0], stage.report);
    /* Our own timing is under the program's configuration, less the counting. */
    setenv("SLICED_REPORT", "/dev/null", 1);
    if (usage.count > 0)
        OPENSSL_init_crypto(OPENSSL_INIT_LOAD_CONFIG, NULL);
    stage_close(&stage, run.has_left_processes);
    sigprocmask(SIG_SETMASK, &run.usual_mask, NULL);
    show(&usage, &run, command[0]);
    free(usage.uses);
    return end_as_it_did(run.status);
}
