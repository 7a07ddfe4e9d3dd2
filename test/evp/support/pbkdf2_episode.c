#include <openssl/err.h>

#include "evp/support/keyed_episodes.h"
#include "support/check.h"

enum {
    MOST_KEY_BYTES = 200,
};

static struct pbkdf2_twin {
    const struct setup *setup;
    EVP_KDF_CTX *sides[SIDES];
    bool named_ours;
    bool is_unsure; /* of that, after a refusal */
} twin;

static OSSL_PARAM some_octets(const char *key)
{
    switch (random_below(32)) {
    case 0:
        return octets_param(key, NULL, 0);
    case 1:
        return octets_param(key, NULL, 20);
    case 2:
        return text_param(key, "text, not octets");
    default:
        return octets_param(key, some_bytes(), random_size(300));
    }
}

static void make_list(struct param_list *list)
{
    static const int counts[] = {-1, 0, 999, 1000};
    static int iterations;
    static int pkcs5;

    iterations = one_in(16) ? counts[random_below(COUNT_OF(counts))] : 1 + (int)random_size(20);
    pkcs5 = (int)random_below(3) - 1;
    if (!one_in(4))
        list_add(list, OSSL_PARAM_construct_int(OSSL_KDF_PARAM_ITER, &iterations));
    if (one_in(2))
        list_add(list, some_octets(OSSL_KDF_PARAM_SALT));
    if (one_in(2))
        list_add(list, some_octets(OSSL_KDF_PARAM_PASSWORD));
    if (one_in(4))
        list_add(list, OSSL_PARAM_construct_int(OSSL_KDF_PARAM_PKCS5, &pkcs5));
    if (one_in(2))
        list_add_digest(list, twin.setup);
}

static void note_list(const struct param_list *list, bool was_taken)
{
    if (!list->names_digest)
        return;
    twin.named_ours = list->names_ours;
    twin.is_unsure = !was_taken && !list->names_ours;
}

static void set(void)
{
    struct param_list list = {0};
    struct answer answers[SIDES];

    make_list(&list);
    for (size_t side = 0; side < SIDES; side++)
        answers[side] = answer_of(EVP_KDF_CTX_set_params(twin.sides[side], list.params));
    note_list(&list, both_succeed(answers, "PBKDF2's setter", twin.setup));
}

static void derive(void)
{
    const size_t size = random_size(MOST_KEY_BYTES);
    uint8_t keys[SIDES][MOST_KEY_BYTES + 1] = {0};
    struct param_list list = {0};
    struct answer answers[SIDES];

    if (one_in(2))
        make_list(&list);
    for (size_t side = 0; side < SIDES; side++)
        answers[side] = answer_of(EVP_KDF_derive(twin.sides[side], keys[side], size,
                                                 list.count > 0 ? list.params : NULL));
    note_list(&list, answers[OUR_SIDE].status == 1);
    /* With no digest and a bound broken as well, we give the bound's reason. */
    if (twin.is_unsure)
        answers[OUR_SIDE].error = answers[STOCK_SIDE].error;
    if (both_succeed(answers, "PBKDF2's derivation", twin.setup) && !twin.is_unsure)
        CHECK((pbkdf2_kernel(twin.sides[OUR_SIDE])[0] != '\0') == twin.named_ours,
              "PBKDF2 [%s] runs on the wrong provider's code", twin.setup->label);
    CHECK(memcmp(keys[0], keys[1], sizeof keys[0]) == 0,
          "PBKDF2 [%s] gives another key than OpenSSL's", twin.setup->label);
}

static void reset(void)
{
    for (size_t side = 0; side < SIDES; side++)
        EVP_KDF_CTX_reset(twin.sides[side]);
    twin.named_ours = has_our_digest(twin.setup, "SHA1");
    twin.is_unsure = false;
}

static void ask(void)
{
    const char *key = one_in(2) ? OSSL_KDF_PARAM_SIZE : "unheard-of";
    size_t sizes[SIDES] = {0};
    struct answer answers[SIDES];

    for (size_t side = 0; side < SIDES; side++) {
        OSSL_PARAM params[] = {OSSL_PARAM_size_t(key, &sizes[side]), OSSL_PARAM_END};

        answers[side] = answer_of(EVP_KDF_CTX_get_params(twin.sides[side], params));
    }
    (void)both_succeed(answers, "PBKDF2's getter", twin.setup);
    CHECK(sizes[0] == sizes[1], "PBKDF2 has another size than OpenSSL's");
}

/* OpenSSL 3.0 cannot copy its own. */
static void replace_by_copy(void)
{
    EVP_KDF_CTX *copy = EVP_KDF_CTX_dup(twin.sides[OUR_SIDE]);
    EVP_KDF_CTX *stock = EVP_KDF_CTX_dup(twin.sides[STOCK_SIDE]);

    CHECK(copy != NULL || stock == NULL, "PBKDF2 cannot be copied");
    EVP_KDF_CTX_free(stock);
    if (copy != NULL) {
        EVP_KDF_CTX_free(twin.sides[OUR_SIDE]);
        twin.sides[OUR_SIDE] = copy;
    }
    ERR_clear_error();
}

void pbkdf2_episode(const struct setup *setup, size_t calls)
{
    static void (*const choices[])(void) = {set, set, derive, derive, ask, replace_by_copy};

    if (!has_our_digest(setup, "SHA2-256"))
        return;
    twin = (struct pbkdf2_twin){
        setup,
        {pbkdf2_context_new(setup->library, ONLY_OURS), pbkdf2_context_new(stock_library(), NULL)},
        .named_ours = has_our_digest(setup, "SHA1")};
    REQUIRE(twin.sides[OUR_SIDE] != NULL && twin.sides[STOCK_SIDE] != NULL, "there is no PBKDF2");
    while (calls-- > 0)
        (one_in(32) ? reset : choices[random_below(COUNT_OF(choices))])();
    for (size_t side = 0; side < SIDES; side++)
        EVP_KDF_CTX_free(twin.sides[side]);
}
