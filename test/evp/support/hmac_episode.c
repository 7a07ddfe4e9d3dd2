#include <openssl/err.h>

#include "evp/support/keyed_episodes.h"
#include "support/check.h"

static struct hmac_twin {
    const struct setup *setup;
    EVP_MAC_CTX *sides[SIDES];
    bool named_ours;
    bool keyed_ours;
    bool is_finished;
} twin;

static void note_key(void)
{
    twin.keyed_ours = twin.named_ours;
    twin.is_finished = false;
}

/* After a refusal, either may be initialised again. */
static void recover(void)
{
    const char *digest = one_in(2) ? "SHA2-256" : "MD5";
    const uint8_t *key = some_bytes();

    for (size_t side = 0; side < SIDES; side++)
        CHECK(hmac_start(twin.sides[side], digest, key, 20), "HMAC %zu does not recover", side);
    twin.named_ours = has_our_digest(twin.setup, digest);
    note_key();
}

static bool make_list(struct param_list *list)
{
    const bool has_key = one_in(3);

    if (one_in(2))
        list_add_digest(list, twin.setup);
    if (one_in(8))
        list_add(list, text_param("unheard-of", "yes"));
    if (has_key)
        list_add(list, octets_param(OSSL_MAC_PARAM_KEY, some_bytes(), random_size(300)));
    else if (one_in(32))
        list_add(list, text_param(OSSL_MAC_PARAM_KEY, "not octets"));
    return has_key;
}

static void give_params(bool by_init)
{
    struct param_list list = {0};
    const bool lists_key = (!by_init || one_in(2)) && make_list(&list);
    const OSSL_PARAM *params = list.count > 0 ? list.params : NULL;
    const uint8_t *key = by_init && one_in(2) ? some_bytes() : NULL;
    const size_t size = key != NULL ? random_size(300) : 0;
    struct answer answers[SIDES];

    for (size_t side = 0; side < SIDES; side++)
        answers[side] = answer_of(by_init ? EVP_MAC_init(twin.sides[side], key, size, params)
                                          : EVP_MAC_CTX_set_params(twin.sides[side], params));
    if (!both_succeed(answers, by_init ? "HMAC's init" : "HMAC's setter", twin.setup)) {
        if (params != NULL)
            recover();
        return;
    }
    if (list.names_digest)
        twin.named_ours = list.names_ours;
    if (lists_key || key != NULL)
        note_key();
    twin.is_finished &= !by_init;
}

static void start(void)
{
    give_params(true);
}

static void set(void)
{
    give_params(false);
}

static void repeat_key(void)
{
    const OSSL_PARAM params[] = {octets_param(OSSL_MAC_PARAM_KEY, NULL, 0), OSSL_PARAM_END};
    struct answer answers[SIDES];

    /* Only then is it the very digest that OpenSSL has keyed, whoever serves it. */
    if (!twin.keyed_ours || !twin.named_ours)
        return;
    for (size_t side = 0; side < SIDES; side++)
        answers[side] = answer_of(EVP_MAC_CTX_set_params(twin.sides[side], params));
    if (both_succeed(answers, "HMAC's key at NULL", twin.setup))
        twin.is_finished = false;
}

static void update(void)
{
    const size_t size = random_size(MATERIAL_BYTES);
    const uint8_t *text = size == 0 && one_in(2) ? NULL : some_bytes();
    struct answer answers[SIDES];

    for (size_t side = 0; side < SIDES; side++)
        answers[side] = answer_of(EVP_MAC_update(twin.sides[side], text, size));
    (void)both_succeed(answers, "HMAC's update", twin.setup);
}

static void finish(void)
{
    const size_t room = one_in(8) ? random_below(EVP_MAX_MD_SIZE) : EVP_MAX_MD_SIZE;
    uint8_t tags[SIDES][EVP_MAX_MD_SIZE] = {0};
    size_t sizes[SIDES] = {0};
    struct answer answers[SIDES];

    /* Until 3.2, OpenSSL's second tag is garbage. */
    if (twin.is_finished && OpenSSL_version_num() < 0x30200000) {
        CHECK(!twin.keyed_ours || EVP_MAC_final(twin.sides[OUR_SIDE], tags[0], NULL, room) == 0,
              "HMAC finishes twice");
        ERR_clear_error();
        return;
    }
    for (size_t side = 0; side < SIDES; side++)
        answers[side] = answer_of(EVP_MAC_final(twin.sides[side], tags[side], &sizes[side], room));
    /* Without a key, OpenSSL has an error left from asking itself the size. */
    if (answers[OUR_SIDE].error == 0)
        answers[STOCK_SIDE].error = 0;
    if (!both_succeed(answers, "HMAC's final", twin.setup))
        return;
    twin.is_finished = true;
    CHECK(sizes[0] == sizes[1] && memcmp(tags[0], tags[1], sizeof tags[0]) == 0,
          "HMAC [%s] gives another tag than OpenSSL's", twin.setup->label);
}

static void ask(void)
{
    size_t sizes[SIDES][2] = {0};

    for (size_t side = 0; side < SIDES; side++) {
        sizes[side][0] = EVP_MAC_CTX_get_mac_size(twin.sides[side]);
        sizes[side][1] = EVP_MAC_CTX_get_block_size(twin.sides[side]);
    }
    CHECK(memcmp(sizes[0], sizes[1], sizeof sizes[0]) == 0, "HMAC has other sizes than OpenSSL's");
    CHECK((hmac_kernel(twin.sides[OUR_SIDE])[0] != '\0') == twin.keyed_ours,
          "HMAC [%s] runs on the wrong provider's code", twin.setup->label);
    ERR_clear_error();
}

static void replace_by_copies(void)
{
    for (size_t side = 0; side < SIDES; side++) {
        EVP_MAC_CTX *copy = EVP_MAC_CTX_dup(twin.sides[side]);

        /* OpenSSL cannot copy one without a key. */
        CHECK(copy != NULL || !twin.keyed_ours, "HMAC %zu cannot be copied", side);
        if (copy != NULL) {
            EVP_MAC_CTX_free(twin.sides[side]);
            twin.sides[side] = copy;
        }
    }
    ERR_clear_error();
}

void hmac_episode(const struct setup *setup, size_t calls)
{
    static void (*const choices[])(void) = {start,  start,  set, repeat_key,       update,
                                            update, finish, ask, replace_by_copies};

    if (!has_our_digest(setup, "SHA2-256"))
        return;
    twin = (struct hmac_twin){setup, .sides = {hmac_context_new(setup->library, ONLY_OURS),
                                               hmac_context_new(stock_library(), NULL)}};
    REQUIRE(twin.sides[OUR_SIDE] != NULL && twin.sides[STOCK_SIDE] != NULL, "there is no HMAC");
    while (calls-- > 0)
        choices[random_below(COUNT_OF(choices))]();
    finish();
    ask();
    for (size_t side = 0; side < SIDES; side++)
        EVP_MAC_CTX_free(twin.sides[side]);
}
