/* The calls of each digest. Its message and its value are both secret, as they are in HMAC. */
#include "abi/remains.h"
#include "abi/residue.h"
#include "evp/support/direct.h"
#include "primitives/hash/digest.h"
#include "support/check.h"
#include "timing/other_offers.h"
#include "timing/paths.h"

static struct {
    const OSSL_DISPATCH *functions;
    void *context;
    size_t block_bytes;
    uint8_t texts[SECRET_SETS][3 * MAX_DIGEST_BLOCK_BYTES];
} subject;

static any_fn *function(int id)
{
    return find_function(subject.functions, id)->function;
}

static void digest_script(size_t set)
{
    static uint8_t text[sizeof subject.texts[0]];
    static uint8_t value[MAX_DIGEST_BYTES];
    static size_t written;
    const size_t block = subject.block_bytes;
    /* From the fourth on: filling a block exactly, and then each size of short move. */
    const size_t sizes[] = {5, 3 * block, block - 6, 1, 1, 1, 2, 4, 8, 16, block - 32};
    any_fn *update = function(OSSL_FUNC_DIGEST_UPDATE);
    any_fn *final = function(OSSL_FUNC_DIGEST_FINAL);
    any_fn *duplicate = function(OSSL_FUNC_DIGEST_DUPCTX);
    bool done = (int)WATCH(function(OSSL_FUNC_DIGEST_INIT), subject.context, NULL) == 1;

    memcpy(text, subject.texts[set], sizeof text);
    for (size_t i = 0; i < sizeof sizes / sizeof sizes[0]; i++) {
        done &= (int)WATCH(update, subject.context, text, sizes[i]) == 1;

        const uint64_t copy = WATCH(duplicate, subject.context);

        done &= (int)WATCH(final, copy, value, &written, sizeof value) == 1;
        (void)WATCH(function(OSSL_FUNC_DIGEST_FREECTX), copy);
    }
    REQUIRE(done, "a digest refuses a message");
}

static void check_digest(const struct setup *setup, const EVP_MD *digest)
{
    const struct kernel_report report = digest_report(digest);

    if (!is_first_sight(
            fingerprint_text(fingerprint_text(0, EVP_MD_get0_name(digest)), report.name)))
        return;
    subject.functions = implementation_of(setup->sliced, OSSL_OP_DIGEST, EVP_MD_get0_name(digest));
    subject.block_bytes = (size_t)EVP_MD_get_block_size(digest);
    subject.context =
        OSSL_FUNC_digest_newctx(find_function(subject.functions, OSSL_FUNC_DIGEST_NEWCTX))(
            OSSL_PROVIDER_get0_provider_ctx(setup->sliced));
    random_fill(subject.texts, sizeof subject.texts);

    const char *fault = secret_left_by(digest_script);

    CHECK(fault == NULL, "%s: %s", report.name, fault);
    OSSL_FUNC_digest_freectx(find_function(subject.functions, OSSL_FUNC_DIGEST_FREECTX))(
        subject.context);
    check_keyed_hash_residue(setup, EVP_MD_get0_name(digest), report.name);
}

void check_digest_residue(const struct setup *setup)
{
    for_each_digest(setup, check_digest);
}
