#include <openssl/core_names.h>
#include <openssl/err.h>

#include "evp/support/chacha.h"
#include "evp/support/twin.h"
#include "support/check.h"

enum {
    MOST_MAC_BYTES = 2500,
};

static uint8_t key[CHACHA20_KEY_BYTES + 1];
static uint8_t text[MOST_MAC_BYTES];

static size_t some_size(size_t most, size_t block_bytes)
{
    const size_t size = random_size(most);

    return one_in(3) ? size - size % block_bytes : size;
}

/* Mostly near a carry into the nonce, which itself may be about to wrap. */
static const uint8_t *some_iv(void)
{
    static uint8_t iv[CHACHA20_COUNTER_BYTES];

    random_fill(iv, sizeof iv);
    if (!one_in(4))
        store_le32(iv, (uint32_t)-random_size(20));
    if (one_in(4))
        store_le32(iv + 4, UINT32_MAX);
    return iv;
}

static OSSL_PARAM some_param(void)
{
    static const char *const names[] = {"keylen", "ivlen", "updated-iv", "iv", "num", "padding"};
    static const size_t values[] = {CHACHA20_KEY_BYTES, CHACHA20_COUNTER_BYTES, 12, 0};
    static size_t value;
    const char *name = names[random_below(COUNT_OF(names))];

    value = values[random_below(COUNT_OF(values))];
    if (one_in(2))
        return (OSSL_PARAM)OSSL_PARAM_size_t(name, &value);
    return (OSSL_PARAM)OSSL_PARAM_octet_string(name, text, 15 + random_below(3));
}

static struct call some_cipher_call(void)
{
    static const enum call_kind kinds[] = {
        CALL_UPDATE, CALL_UPDATE,  CALL_UPDATE,     CALL_UPDATE, CALL_ONE_SHOT, CALL_INIT,
        CALL_INIT,   CALL_INIT,    CALL_RESET,      CALL_FINAL,  CALL_COPY,     CALL_GETTERS,
        CALL_SET,    CALL_PADDING, CALL_KEY_LENGTH, CALL_GET,
    };
    struct call call = {.kind = kinds[random_below(COUNT_OF(kinds))]};

    if (call.kind == CALL_UPDATE || call.kind == CALL_ONE_SHOT) {
        call.data = text;
        call.size = some_size(MOST_CALL_BYTES, CHACHA20_BLOCK_BYTES);
        call.in_place = one_in(2);
    } else if (call.kind == CALL_INIT || call.kind == CALL_RESET) {
        random_fill(key, sizeof key);
        call.key = one_in(3) ? NULL : key;
        call.iv = one_in(2) ? NULL : some_iv();
        call.number = (int)random_below(3) - 1;
        if (one_in(8))
            call.param = some_param();
    } else if (call.kind == CALL_SET || call.kind == CALL_GET) {
        call.param = some_param();
    } else {
        call.number = one_in(2) ? CHACHA20_KEY_BYTES : 0;
    }
    return call;
}

void chacha20_episode(const struct setup *setup, size_t calls)
{
    struct kernel_report report;
    struct offer offer;
    struct twin twin;

    if (!chacha20_open(&offer, setup, &report))
        return;
    REQUIRE(twin_open(&twin, &offer), "OpenSSL lacks ChaCha20");
    random_fill(text, MOST_CALL_BYTES);
    while (calls-- > 0 && twin_call(&twin, some_cipher_call()))
        continue;
    twin_close(&twin);
    offer_close(&offer);
}

enum mac_call_kind {
    MAC_UPDATE,
    MAC_FINAL,
    MAC_INIT,
    MAC_INIT_WITHOUT_KEY,
    MAC_INIT_BY_PARAM,
    MAC_SET_KEY,
    MAC_COPY,
    MAC_SIZES,
    MAC_CALL_KIND_COUNT,
};

struct mac_call {
    enum mac_call_kind kind;
    size_t size;
    unsigned key_type;
};

struct mac_outcome {
    size_t status;
    size_t written;
    unsigned long error;
    uint8_t tag[POLY1305_TAG_BYTES];
};

static size_t call_mac(EVP_MAC_CTX **context, struct mac_call call, struct mac_outcome *outcome)
{
    const OSSL_PARAM params[] = {OSSL_PARAM_DEFN(OSSL_MAC_PARAM_KEY, call.key_type, key, call.size),
                                 OSSL_PARAM_END};
    EVP_MAC_CTX *original = *context;

    switch (call.kind) {
    case MAC_UPDATE:
        return (size_t)EVP_MAC_update(original, text, call.size);
    case MAC_FINAL:
        return (size_t)EVP_MAC_final(original, outcome->tag, &outcome->written, call.size / 2);
    case MAC_INIT:
        return (size_t)EVP_MAC_init(original, key, call.size, NULL);
    case MAC_INIT_WITHOUT_KEY:
    case MAC_INIT_BY_PARAM:
        return (size_t)EVP_MAC_init(original, NULL, 0,
                                    call.kind == MAC_INIT_BY_PARAM ? params : NULL);
    case MAC_SET_KEY:
        return (size_t)EVP_MAC_CTX_set_params(original, params);
    case MAC_COPY:
        *context = EVP_MAC_CTX_dup(original);
        EVP_MAC_CTX_free(original);
        return *context != NULL;
    default:
        return 100 * EVP_MAC_CTX_get_block_size(original) + EVP_MAC_CTX_get_mac_size(original);
    }
}

/* OpenSSL may crash on text or a final without a key, so those are left to evp/chacha20.c. */
static struct mac_call some_mac_call(bool has_key)
{
    struct mac_call call = {(enum mac_call_kind)random_below(MAC_CALL_KIND_COUNT),
                            one_in(8) ? random_below(sizeof key + 1) : POLY1305_KEY_BYTES,
                            one_in(8) ? OSSL_PARAM_UTF8_STRING : OSSL_PARAM_OCTET_STRING};

    if (one_in(2))
        call.kind = one_in(4) ? MAC_FINAL : MAC_UPDATE;
    if (!has_key && call.kind <= MAC_FINAL)
        call.kind = MAC_INIT;
    if (call.kind == MAC_UPDATE)
        call.size = some_size(sizeof text, POLY1305_BLOCK_BYTES);
    random_fill(key, sizeof key);
    return call;
}

void poly1305_episode(const struct setup *setup, size_t calls)
{
    struct kernel_report report;
    EVP_MAC *stock = EVP_MAC_fetch(stock_library(), "POLY1305", NULL);
    EVP_MAC_CTX *contexts[] = {poly1305_open(setup, &report), EVP_MAC_CTX_new(stock)};
    bool agree = contexts[0] != NULL;
    bool has_key = false;

    random_fill(text, sizeof text);
    while (agree && calls-- > 0) {
        const struct mac_call call = some_mac_call(has_key);
        struct mac_outcome outcomes[COUNT_OF(contexts)] = {{0}};

        for (size_t side = 0; side < COUNT_OF(contexts); side++) {
            outcomes[side].status = call_mac(&contexts[side], call, &outcomes[side]);
            outcomes[side].error = ERR_peek_error();
            ERR_clear_error();
        }
        agree =
            CHECK(memcmp(&outcomes[0], &outcomes[1], sizeof *outcomes) == 0,
                  "%s differs from OpenSSL in call %d of %zu bytes: status %zu/%zu, error %lx/%lx",
                  report.name, call.kind, call.size, outcomes[0].status, outcomes[1].status,
                  outcomes[0].error, outcomes[1].error);
        if (outcomes[1].status == 1 && call.kind != MAC_INIT_WITHOUT_KEY && call.kind < MAC_COPY)
            has_key = call.kind != MAC_FINAL;
    }
    EVP_MAC_CTX_free(contexts[0]);
    EVP_MAC_CTX_free(contexts[1]);
    EVP_MAC_free(stock);
}
