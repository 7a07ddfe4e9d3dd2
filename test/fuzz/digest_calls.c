#include "fuzz/digest_calls.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <string.h>

#include "core/bytes.h"
#include "evp/support/message.h"
#include "support/check.h"
#include "support/digest_list.h"

enum {
    MOST_UPDATE_BYTES = 1500,
};

struct digest_twin {
    const char *name;
    EVP_MD_CTX *ours;
    EVP_MD_CTX *stock;
    bool is_open;
};

static void start(struct digest_twin *twin)
{
    CHECK(EVP_DigestInit_ex2(twin->ours, NULL, NULL) == 1 &&
              EVP_DigestInit_ex2(twin->stock, NULL, NULL) == 1,
          "%s does not start again", twin->name);
    twin->is_open = true;
}

static void update(struct digest_twin *twin)
{
    uint8_t text[MOST_UPDATE_BYTES];
    const size_t size = random_size(sizeof text);

    random_fill(text, size);

    const int status = EVP_DigestUpdate(twin->stock, text, size);

    CHECK(EVP_DigestUpdate(twin->ours, text, size) == status && (status == 1 || !twin->is_open),
          "%s gives the wrong answer to %zu bytes", twin->name, size);
}

/* OpenSSL's own is not finished twice: old releases then give garbage. */
static void finish(struct digest_twin *twin)
{
    uint8_t ours[EVP_MAX_MD_SIZE] = {0};
    uint8_t stock[EVP_MAX_MD_SIZE] = {0};

    if (twin->is_open)
        REQUIRE(EVP_DigestFinal_ex(twin->stock, stock, NULL) == 1, "OpenSSL refuses to finish");
    CHECK(EVP_DigestFinal_ex(twin->ours, ours, NULL) == twin->is_open &&
              memcmp(ours, stock, sizeof ours) == 0,
          "%s differs from OpenSSL", twin->name);
    twin->is_open = false;
}

static void give_master_secret(struct digest_twin *twin)
{
    uint8_t secret[49];
    const OSSL_PARAM params[] = {
        OSSL_PARAM_octet_string(OSSL_DIGEST_PARAM_SSL3_MS, secret, one_in(4) ? 49 : 48),
        OSSL_PARAM_END};

    random_fill(secret, sizeof secret);
    CHECK(EVP_MD_CTX_set_params(twin->ours, params) == EVP_MD_CTX_set_params(twin->stock, params),
          "%s gives the wrong answer to SSL 3's secret", twin->name);
}

static void replace_by_copy(struct digest_twin *twin)
{
    EVP_MD_CTX *copy = EVP_MD_CTX_new();

    REQUIRE(EVP_MD_CTX_copy_ex(copy, twin->ours) == 1, "%s cannot be copied", twin->name);
    EVP_MD_CTX_free(twin->ours);
    twin->ours = copy;
}

/* NULL if the library lacks the digest. */
static EVP_MD_CTX *started(OSSL_LIB_CTX *library, const char *name, const char *query)
{
    EVP_MD *digest = EVP_MD_fetch(library, name, query);

    if (digest == NULL)
        return NULL;
    EVP_MD_CTX *context = EVP_MD_CTX_new();

    REQUIRE(EVP_DigestInit_ex2(context, digest, NULL) == 1, "%s does not start", name);
    EVP_MD_free(digest);
    return context;
}

void compare_digest_calls(const struct setup *setup)
{
    static void (*const calls[])(struct digest_twin *) = {
        start, update, update, update, finish, replace_by_copy, give_master_secret};
    const char *name = digest_at(random_below(digest_count()))->name;
    struct digest_twin twin = {name, started(setup->library, name, "provider=sliced"),
                               started(stock_library(), name, NULL), .is_open = true};

    if (twin.ours != NULL && twin.stock != NULL) {
        while (random_script_left() > 0)
            calls[random_below(COUNT_OF(calls))](&twin);
        finish(&twin);
    }
    EVP_MD_CTX_free(twin.ours);
    EVP_MD_CTX_free(twin.stock);
    ERR_clear_error();
}
