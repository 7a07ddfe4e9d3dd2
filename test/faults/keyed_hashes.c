/* HMAC and PBKDF2 with little stack and with allocations that fail, on each of their paths. */
#include <openssl/err.h>

#include "evp/support/arena.h"
#include "evp/support/keyed_hash.h"
#include "support/check.h"
#include "support/digest_list.h"
#include "support/emulated.h"
#include "support/painted_stack.h"
#include "support/sanitized.h"
#include "support/this_cpu.h"

enum {
    MOST_STACK_BYTES = 4096,
    RESULT_BYTES = 20 * EVP_MAX_MD_SIZE,
};

/* What runs on the painted stack takes no arguments. */
static struct {
    OSSL_LIB_CTX *library;
    const char *digest;
    uint8_t secret[700];
    uint8_t result[RESULT_BYTES];
    const char *kernel;
    bool worked;
} run;

/* The original is freed in the middle of a message, and the copy takes a TLS record. */
static void use_hmac(void)
{
    size_t padded_bytes = sizeof run.secret;
    const OSSL_PARAM params[] = {OSSL_PARAM_size_t(OSSL_MAC_PARAM_TLS_DATA_SIZE, &padded_bytes),
                                 OSSL_PARAM_END};
    EVP_MAC_CTX *context = hmac_context_new(run.library, ONLY_OURS);
    EVP_MAC_CTX *copy = hmac_start(context, run.digest, run.secret, 200) &&
                                hmac_start(context, run.digest, run.secret, 20) &&
                                EVP_MAC_update(context, run.secret, 300) == 1
                            ? EVP_MAC_CTX_dup(context)
                            : NULL;

    run.worked = copy != NULL && hmac_complete(copy, run.secret, 1, run.result) > 0 &&
                 EVP_MAC_CTX_set_params(copy, params) == 1 &&
                 EVP_MAC_update(copy, run.secret, 13) == 1 &&
                 (hmac_complete(copy, run.secret, 600, run.result + EVP_MAX_MD_SIZE) > 0) ==
                     serves_tls_records(run.digest);
    run.kernel = copy != NULL ? hmac_kernel(copy) : "";
    EVP_MAC_CTX_free(copy);
    EVP_MAC_CTX_free(context);
}

/* There are blocks and iterations enough for a batch. */
static void use_pbkdf2(void)
{
    const struct pbkdf2_input input = {run.secret, 200, run.secret + 200, 150, 30};
    EVP_KDF_CTX *context = pbkdf2_context_new(run.library, ONLY_OURS);

    run.worked = pbkdf2_run(context, run.digest, &input, run.result, RESULT_BYTES);
    run.kernel = context != NULL ? pbkdf2_kernel(context) : "";
    EVP_KDF_CTX_free(context);
}

static void check_stack(void (*use)(void), const char *kernel)
{
    use(); /* the first fetch of a name goes deep in libcrypto */

    const size_t depth = run_on_painted_stack(use, random_below(STACK_SHIFT_COUNT)).depth;

    CHECK(run.worked && run.kernel[0] != '\0' && depth <= MOST_STACK_BYTES,
          "with %s named, a call on %s fails or takes %zu bytes of stack", kernel, run.kernel,
          depth);
}

static void check_stacks(struct kernel_walk walk)
{
    while (kernel_next(&walk)) {
        const struct kernel_traits *kernel = walk.traits;

        if ((kernel->needs & ~this_cpu_features()) != 0) {
            skip("the stack of PBKDF2 on %s: this CPU cannot run it", kernel->name);
        } else if (kernel->constant_time && !tested_without_emulator(kernel->needs)) {
            struct setup setup = setup_open(
                (struct setup_settings){.kernels = kernel->name, .constant_time = "required"});

            run.library = setup.library;
            check_stack(use_pbkdf2, kernel->name);
            CHECK(kernel->kind != KERNEL_LANES || strcmp(run.kernel, kernel->name) == 0,
                  "PBKDF2 does not run on %s", kernel->name);
            check_stack(use_hmac, kernel->name);
            setup_close(&setup);
        }
    }
}

static void run_in_arena(void (*use)(void), size_t failing_allocation)
{
    memset(run.result, 0, RESULT_BYTES);
    arena_start(failing_allocation);
    use();
    arena.active = false;
    CHECK(arena.releases == arena.allocations, "%s leaks when allocation %zu fails", run.digest,
          failing_allocation);
}

/* Without memory for lanes, the blocks go one by one. Freed memory is the same for any secret. */
static void check_heap(void (*use)(void))
{
    static uint8_t first_remains[ARENA_BYTES];
    uint8_t expected[RESULT_BYTES];

    use();
    run_in_arena(use, 0);
    memcpy(first_remains, arena.bytes, arena.used);
    random_fill(run.secret, sizeof run.secret);
    run_in_arena(use, 0);
    memcpy(expected, run.result, RESULT_BYTES);
    REQUIRE(run.worked && arena.allocations > 0, "%s fails in the arena", run.digest);
    CHECK(memcmp(first_remains, arena.bytes, arena.used) == 0, "%s leaves a secret in freed memory",
          run.digest);
    for (size_t failing = arena.allocations; failing > 0; failing--) {
        run_in_arena(use, failing);
        CHECK(run.worked ? ERR_peek_error() == 0 && memcmp(expected, run.result, RESULT_BYTES) == 0
                         : ERR_peek_error() != 0,
              "%s is wrong, or its errors are, when allocation %zu fails", run.digest, failing);
        ERR_clear_error();
    }
}

int main(void)
{
    static const char *const digests[] = {"SHA1", "SHA2-256", "SHA2-384", "WHIRLPOOL", "MD5"};

    arena_install();

    struct setup setup = setup_open((struct setup_settings){.constant_time = "required"});

    run.library = setup.library;
    for (size_t i = 0; i < COUNT_OF(digests); i++) {
        run.digest = digests[i];
        check_heap(use_hmac);
        check_heap(use_pbkdf2);
    }
    setup_close(&setup);
    if (STACK_IS_SANITIZED)
        skip("the stack's depth: a sanitizer enlarges every frame");
    for (size_t i = 0; !STACK_IS_SANITIZED && all_digests[i] != NULL; i++) {
        run.digest = all_digests[i]->name;
        check_stacks(digest_kernels(all_digests[i]));
        check_stacks(kernels_of(KERNEL_LANES, all_digests[i]));
    }
    return check_summary();
}
