/*
 * After loading, the module needs no system call that OpenSSL does not need without it, and no
 * file. Each job runs in a child, in an empty root, under a filter learnt from the same job on
 * stock.
 */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <openssl/err.h>
#include <openssl/rand.h>
#include <openssl/ssl.h>
#include <signal.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/bytes.h"
#include "evp/support/arena.h"
#include "evp/support/offer.h"
#include "support/check.h"
#include "support/sanitized.h"

enum {
    MOST_ALLOWED = 32,
    MESSAGE_BYTES = 10000,
    NONE = -1,
};

struct suite {
    const char *name;
    const char *cipher;
    int version;
};

static const struct suite suites[] = {
    {"TLS_AES_256_GCM_SHA384", "AES-256-GCM", TLS1_3_VERSION},
    {"ECDHE-ECDSA-AES128-GCM-SHA256", "AES-128-GCM", TLS1_2_VERSION},
    {"ECDHE-ECDSA-AES256-SHA384", "AES-256-CBC", TLS1_2_VERSION},
    {"ECDHE-ECDSA-CAMELLIA128-SHA256", "CAMELLIA-128-CBC", TLS1_2_VERSION},
};

/* What a job has: all of it made before the sandbox closes. */
struct stage {
    OSSL_LIB_CTX *library;
    const struct suite *suite;
    SSL_CTX *tls;
};

typedef bool job_fn(const struct stage *stage);

struct filter {
    long allowed[MOST_ALLOWED];
    size_t count;
};

/* Shared with the child. */
static struct outcome {
    long refused; /* the system call that ended it, or NONE */
    size_t our_contexts;
} * outcome;

static char empty_root[] = P_tmpdir "/sliced-root-XXXXXX";
static bool can_chroot;

static void die_of_call(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    (void)context;
    outcome->refused = info->si_syscall;
    _exit(1);
}

static bool install(const struct filter *filter)
{
    const struct sigaction action = {.sa_sigaction = die_of_call, .sa_flags = SA_SIGINFO};
    struct sock_filter code[2 * MOST_ALLOWED + 2] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))};
    struct sock_fprog program = {1, code};

    for (size_t i = 0; i < filter->count; i++) {
        code[program.len++] =
            (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, filter->allowed[i], 0, 1);
        code[program.len++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    }
    code[program.len++] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_TRAP);
    return sigaction(SIGSYS, &action, NULL) == 0 && prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0;
}

/* The child seeds its generators first, as a sandboxed program must. */
static bool succeeds(job_fn *job, const struct stage *stage, const struct filter *filter)
{
    int status = 0;

    *outcome = (struct outcome){.refused = NONE};
    fflush(stdout);
    const pid_t child = fork();

    if (child == 0) {
        uint8_t byte = 0;

        if (RAND_bytes_ex(stage->library, &byte, 1, 0) != 1 ||
            RAND_priv_bytes_ex(stage->library, &byte, 1, 0) != 1 ||
            (can_chroot && (chroot(empty_root) != 0 || chdir("/") != 0)) || !install(filter))
            _exit(1);
        _exit(!job(stage));
    }
    return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

/* Where the heap happens to grow is no difference, so the allocator's calls are always allowed. */
static struct filter learn(job_fn *job, const struct stage *stock)
{
    struct filter filter = {{SYS_exit_group, SYS_brk, SYS_mmap, SYS_munmap}, 4};

    while (!succeeds(job, stock, &filter)) {
        REQUIRE(outcome->refused != NONE && outcome->refused != SYS_getrandom &&
                    filter.count < MOST_ALLOWED,
                "the job fails on stock OpenSSL, or draws on the kernel: %ld", outcome->refused);
        filter.allowed[filter.count++] = outcome->refused;
    }
    return filter;
}

static bool carries(SSL *from, SSL *to)
{
    static uint8_t sent[MESSAGE_BYTES] = "a message";
    static uint8_t received[MESSAGE_BYTES];

    return SSL_write(from, sent, sizeof sent) == sizeof sent &&
           SSL_read(to, received, sizeof received) == sizeof received &&
           memcmp(sent, received, sizeof sent) == 0;
}

/* In CBC, the spoilt last block has bad padding. */
static bool refuses_spoilt_record(SSL *from, SSL *to)
{
    uint8_t record[256];
    int size = SSL_write(from, "x", 1);

    size = size == 1 ? BIO_read(SSL_get_rbio(to), record, sizeof record) : 0;
    if (size <= 0)
        return false;
    record[size - 1] ^= 1;
    return BIO_write(SSL_get_wbio(from), record, size) == size && SSL_read(to, record, 1) < 0 &&
           SSL_read(from, record, 1) <= 0 &&
           ERR_GET_REASON(ERR_peek_last_error()) == SSL_AD_REASON_OFFSET + SSL_AD_BAD_RECORD_MAC;
}

/* Nothing is freed, since the child ends here. */
static bool converse(const struct stage *stage)
{
    SSL *client = SSL_new(stage->tls);
    SSL *server = SSL_new(stage->tls);
    BIO *ends[2];

    if (client == NULL || server == NULL || BIO_new_bio_pair(&ends[0], 0, &ends[1], 0) != 1)
        return false;
    SSL_set_bio(client, ends[0], ends[0]);
    SSL_set_bio(server, ends[1], ends[1]);
    arena_start(0);
    for (size_t flight = 0; flight < 3; flight++) {
        SSL_connect(client);
        SSL_accept(server);
    }
    outcome->our_contexts = arena.allocations;
    return SSL_is_init_finished(client) &&
           strcmp(SSL_get_cipher_name(client), stage->suite->name) == 0 &&
           carries(client, server) && carries(server, client) &&
           refuses_spoilt_record(client, server);
}

/* With no IV, so that GCM draws one. */
static void try_cipher(EVP_CIPHER *cipher, void *all_work)
{
    static const uint8_t key[MOST_KEY_BYTES] = {1};
    static uint8_t text[2048];
    /* The legacy provider has generators of its own, which are not seeded yet. */
    const bool makes_keys = (EVP_CIPHER_get_flags(cipher) & EVP_CIPH_RAND_KEY) != 0 &&
                            !is_provider(EVP_CIPHER_get0_provider(cipher), "legacy");
    const bool draws_iv = EVP_CIPHER_get_mode(cipher) == EVP_CIPH_GCM_MODE;
    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();
    int written = 0;

    const bool works =
        EVP_EncryptInit_ex2(context, cipher, key, draws_iv ? NULL : key, NULL) == 1 &&
        EVP_EncryptUpdate(context, text, &written, text, 1024) == 1 &&
        EVP_EncryptFinal_ex(context, text, &written) == 1 &&
        (!makes_keys || EVP_CIPHER_CTX_rand_key(context, text) > 0);

    if (has_kernel(cipher)) {
        *(bool *)all_work &= works;
        outcome->our_contexts++;
    }
    EVP_CIPHER_CTX_free(context);
}

static void try_digest(EVP_MD *digest, void *all_work)
{
    uint8_t result[EVP_MAX_MD_SIZE];
    const bool works = EVP_Digest("abc", 3, result, NULL, digest, NULL) == 1;

    if (is_provider(EVP_MD_get0_provider(digest), "sliced"))
        *(bool *)all_work &= works;
}

static bool use_every_algorithm(const struct stage *stage)
{
    bool all_work = true;

    EVP_CIPHER_do_all_provided(stage->library, try_cipher, &all_work);
    EVP_MD_do_all_provided(stage->library, try_digest, &all_work);
    return all_work;
}

static bool ask_the_kernel(const struct stage *stage)
{
    uint8_t byte = 0;

    (void)stage;
    return syscall(SYS_getrandom, &byte, 1, 0) == 1;
}

/* Serves both ends. NULL if this OpenSSL lacks the suite. */
static SSL_CTX *new_tls(OSSL_LIB_CTX *library, const struct suite *suite)
{
    SSL_CTX *tls = SSL_CTX_new_ex(library, NULL, TLS_method());
    EVP_PKEY *key = EVP_PKEY_Q_keygen(library, NULL, "EC", "P-256");
    X509 *certificate = X509_new_ex(library, NULL);

    REQUIRE(tls != NULL && X509_set_pubkey(certificate, key) == 1 &&
                X509_gmtime_adj(X509_getm_notBefore(certificate), 0) != NULL &&
                X509_gmtime_adj(X509_getm_notAfter(certificate), 60) != NULL &&
                X509_sign(certificate, key, EVP_sha256()) > 0 &&
                SSL_CTX_use_cert_and_key(tls, certificate, key, NULL, 1) == 1 &&
                SSL_CTX_set_max_proto_version(tls, suite->version) == 1,
            "cannot set up TLS");
    X509_free(certificate);
    EVP_PKEY_free(key);
    SSL_CTX_set_options(tls, SSL_OP_NO_ENCRYPT_THEN_MAC | SSL_OP_NO_TICKET);
    if ((suite->version == TLS1_3_VERSION ? SSL_CTX_set_ciphersuites
                                          : SSL_CTX_set_cipher_list)(tls, suite->name) == 1)
        return tls;
    ERR_clear_error();
    SSL_CTX_free(tls);
    return NULL;
}

static void check_job(job_fn *job, const struct stage *stock, const struct stage *ours,
                      const char *name)
{
    const struct filter filter = learn(job, stock);

    CHECK(succeeds(job, ours, &filter), "%s fails in the sandbox, on system call %ld", name,
          outcome->refused);
    CHECK(outcome->our_contexts > 0, "%s made no context of ours", name);
    CHECK(!succeeds(ask_the_kernel, ours, &filter) && outcome->refused == SYS_getrandom,
          "the sandbox for %s is open", name);
}

/* With our digests declined, a context of ours can only be the suite's cipher's. */
static void check_suite(const struct suite *suite)
{
    struct setup setup = setup_open(
        (struct setup_settings){.decline = "sha1, sha2, hmac", .constant_time = "required"});

    EVP_set_default_properties(setup.library, "?provider=sliced");

    const struct stage stock = {stock_library(), suite, new_tls(stock_library(), suite)};
    const struct stage ours = {setup.library, suite, new_tls(setup.library, suite)};
    EVP_CIPHER *cipher = try_fetch_cipher(setup.library, suite->cipher, NULL);

    CHECK(has_kernel(cipher), "%s is not ours", suite->cipher);
    if (stock.tls != NULL)
        check_job(converse, &stock, &ours, suite->name);
    else
        skip("%s: this OpenSSL was built without it", suite->name);
    EVP_CIPHER_free(cipher);
    SSL_CTX_free(ours.tls);
    SSL_CTX_free(stock.tls);
    setup_close(&setup);
}

int main(void)
{
    if (STACK_IS_SANITIZED) {
        skip("sandboxes: a sanitizer makes system calls of its own");
        return check_summary();
    }
    arena_install();
    /* The machine's TLS policy is not what is tested. */
    OPENSSL_init_ssl(OPENSSL_INIT_NO_LOAD_CONFIG, NULL);
    outcome =
        mmap(NULL, sizeof *outcome, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    REQUIRE(outcome != MAP_FAILED && mkdtemp(empty_root) != NULL, "no memory, or no folder");
    can_chroot = chroot("/") == 0;
    if (!can_chroot)
        skip("an empty root: chroot is for root alone");
    for (size_t i = 0; i < COUNT_OF(suites); i++)
        check_suite(&suites[i]);

    struct setup setup = setup_open((struct setup_settings){0});

    check_job(use_every_algorithm, &(struct stage){.library = stock_library()},
              &(struct stage){.library = setup.library}, "every algorithm");
    setup_close(&setup);
    rmdir(empty_root);
    return check_summary();
}
