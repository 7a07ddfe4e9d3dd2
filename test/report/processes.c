/* A report loses no call, whoever makes it and however they end, and harms no program. */
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/algorithm.h"
#include "report/rows.h"
#include "support/check.h"
#include "support/sanitized.h"

enum {
    THREADS = 3,
    CALLS = 20000,
    CALL_BYTES = 19,
    LONGEST_CALL_BYTES = 4096,
    NOBODY = 65534,
    SECCOMP_STRICT = 1, /* read, write and exit alone */
};

static OSSL_LIB_CTX *library;

static struct algorithm started(const char *name)
{
    struct algorithm cipher;

    REQUIRE(algorithm_open(&cipher, library, name, NULL) && algorithm_start(&cipher), "%s", name);
    return cipher;
}

static void make_calls(const struct algorithm *cipher, size_t calls, int bytes)
{
    uint8_t text[LONGEST_CALL_BYTES + 2 * EVP_MAX_BLOCK_LENGTH] = {0};
    int written = 0;

    for (size_t i = 0; i < calls; i++)
        if (EVP_EncryptUpdate(cipher->cipher_context, text, &written, text, bytes) != 1)
            abort();
}

static void *encrypt_much(void *cipher)
{
    make_calls(cipher, CALLS, CALL_BYTES);
    return NULL;
}

static void expect(const char *name, uint64_t calls, const char *when)
{
    const struct sums sums = sums_of(name, "encrypt");

    CHECK(sums.calls == calls && sums.bytes == calls * CALL_BYTES, "%s: %zu calls of %zu bytes",
          when, (size_t)sums.calls, (size_t)sums.bytes);
}

static int status_of(pid_t child)
{
    int status = 0;

    REQUIRE(child > 0 && waitpid(child, &status, 0) == child, "no child");
    return status;
}

static void test_threads_in_two_processes(void)
{
    struct algorithm ciphers[THREADS];
    pthread_t threads[THREADS];

    for (size_t i = 0; i < THREADS; i++)
        ciphers[i] = started("AES-128-CTR");

    const pid_t child = fork();

    if (child == 0)
        _exit(encrypt_much(ciphers) != NULL);
    for (size_t i = 0; i < THREADS; i++)
        REQUIRE(pthread_create(&threads[i], NULL, encrypt_much, &ciphers[i]) == 0, "no thread");
    for (size_t i = 0; i < THREADS; i++) {
        pthread_join(threads[i], NULL);
        algorithm_close(&ciphers[i]);
    }
    CHECK(status_of(child) == 0, "the child failed");
    expect("AES-128-CTR", (THREADS + 1) * CALLS, "threads");
}

static void end_by_signal(const struct algorithm *cipher)
{
    make_calls(cipher, 1, CALL_BYTES);
    raise(SIGKILL);
}

static void end_by_exec(const struct algorithm *cipher)
{
    make_calls(cipher, 1, CALL_BYTES);
    execlp("true", "true", (char *)NULL);
}

/* As sshd's child: it has no descriptors, no rights and no system calls. */
static void end_in_a_sandbox(const struct algorithm *cipher)
{
    for (int descriptor = 0; descriptor < 64; descriptor++)
        close(descriptor);
    if ((getuid() == 0 && setuid(NOBODY) != 0) ||
        (!STACK_IS_SANITIZED && prctl(PR_SET_SECCOMP, SECCOMP_STRICT, 0, 0, 0) != 0))
        return;
    make_calls(cipher, 1, CALL_BYTES);
    syscall(STACK_IS_SANITIZED ? SYS_exit_group : SYS_exit, 0); /* a sanitizer has threads */
}

/* Each worker is the first to need its row. */
static void test_worker(const char *name, void (*work)(const struct algorithm *), int status)
{
    struct algorithm cipher = started(name);
    const pid_t child = fork();

    if (child == 0) {
        work(&cipher);
        _exit(1);
    }
    CHECK(status_of(child) == status, "the worker with %s ended otherwise", name);
    expect(name, 1, name);
    algorithm_close(&cipher);
}

static void use_at_many_sizes(const char *name, void *calls)
{
    const char *mode = strrchr(name, '-');

    if (mode == NULL || strstr("-CBC-CFB-CTR-ECB-OFB-XTS", mode) == NULL)
        return;

    struct algorithm cipher = started(name);
    const uint64_t before = sums_of(name, NULL).calls;

    for (int bytes = 16; bytes <= LONGEST_CALL_BYTES; bytes *= 4, ++*(uint64_t *)calls)
        make_calls(&cipher, 1, bytes);
    *(uint64_t *)calls += before == 0; /* its key went to the last row */
    *(uint64_t *)calls -= sums_of(name, NULL).calls - before;
    algorithm_close(&cipher);
}

static void test_full_table(const OSSL_PROVIDER *sliced)
{
    uint64_t calls_without_rows = 0;

    for_each_algorithm(sliced, use_at_many_sizes, &calls_without_rows);
    CHECK(calls_without_rows > 0 && sums_of("(others)", NULL).calls == calls_without_rows,
          "the last row lacks some of %zu calls", (size_t)calls_without_rows);
}

static void test_others_bus_errors(void)
{
    const pid_t child = fork();

    if (child == 0) {
        prctl(PR_SET_DUMPABLE, 0, 0, 0, 0);
        alarm(60);
        _exit(*(volatile char *)mmap(NULL, 1, PROT_READ, MAP_SHARED, fileno(tmpfile()), 0));
    }
    CHECK(status_of(child) == SIGBUS, "a fault of the program's own did not end it");
}

/* As logrotate's copytruncate does. Whatever is written there next is not ours to count in. */
static void test_emptied_file(void)
{
    struct algorithm cipher = started("AES-128-CTR");
    FILE *file = fopen(report_path(), "w+e");
    const pid_t child = fork();

    if (child == 0) {
        make_calls(&cipher, 2, CALL_BYTES);
        _exit(0);
    }
    CHECK(status_of(child) == 0, "emptying the report ends the program");
    REQUIRE(file != NULL && fprintf(file, "%100000s", "") > 0 && fflush(file) == 0, "no file");
    make_calls(&cipher, 2, CALL_BYTES);
    rewind(file);
    CHECK(fscanf(file, " %c", &(char){0}) == EOF, "someone else's text is written over");
    fclose(file);
    algorithm_close(&cipher);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2, "usage: %s sliced.so", argv[0]);

    struct private_library loaded = load_module_with_report(argv[1]);

    library = loaded.context;
    test_threads_in_two_processes();
    test_worker("AES-192-CTR", end_by_signal, SIGKILL);
    test_worker("AES-256-CTR", end_by_exec, 0);
    test_worker("SERPENT-128-CTR", end_in_a_sandbox, 0);
    test_full_table(loaded.providers[0]);
    if (STACK_IS_SANITIZED)
        skip("a bus error of the program's own: the sanitizer takes it");
    else
        test_others_bus_errors();
    test_emptied_file();
    close_library(&loaded);
    return check_summary();
}
