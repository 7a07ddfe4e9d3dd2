#include "evp/support/twin.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <stdio.h>
#include <string.h>

#include "evp/support/message.h"
#include "support/check.h"

static void call_with_data(EVP_CIPHER_CTX *context, const struct call *call, struct outcome *result)
{
    const uint8_t *in = call->in_place ? result->bytes : call->data;
    int length = 0;

    if (call->in_place)
        memcpy(result->bytes, call->data, call->size);
    if (call->kind == CALL_ONE_SHOT) {
        result->status = EVP_Cipher(context, result->bytes, in, (unsigned)call->size);
        length = result->status > 0 ? (int)call->size : 0;
    } else if (call->kind == CALL_FINAL) {
        result->status = EVP_CipherFinal_ex(context, result->bytes, &length);
    } else {
        result->status = EVP_CipherUpdate(context, call->kind == CALL_AAD ? NULL : result->bytes,
                                          &length, in, (int)call->size);
    }
    if (result->status <= 0)
        return;
    result->length = (size_t)length;
    result->shown = result->length;
    if (call->kind == CALL_AAD)
        result->shown = 0;
    if (call->in_place && call->size > result->shown)
        result->shown = call->size;
}

static void call_control(EVP_CIPHER_CTX *context, const struct call *call, struct outcome *result)
{
    if (call->data != NULL)
        memcpy(result->bytes, call->data, call->size);
    result->status = EVP_CIPHER_CTX_ctrl(context, call->control, call->number,
                                         call->data != NULL ? result->bytes : NULL);
    result->shown = result->status > 0 ? call->size : 0;
}

static void get_param(EVP_CIPHER_CTX *context, OSSL_PARAM param, struct outcome *result)
{
    const bool is_pointer = param.data_type == OSSL_PARAM_OCTET_PTR;
    OSSL_PARAM params[] = {param, OSSL_PARAM_END};
    void *pointer = NULL;

    params[0].data = is_pointer ? (void *)&pointer : result->bytes;
    params[0].return_size = OSSL_PARAM_UNMODIFIED;
    result->status = EVP_CIPHER_CTX_get_params(context, params);
    if (result->status <= 0)
        return;
    result->length = params[0].return_size;
    if (pointer != NULL)
        memcpy(result->bytes, pointer, result->length);
    result->shown = pointer != NULL ? result->length : param.data_size;
}

static void call_getters(EVP_CIPHER_CTX *context, struct outcome *result)
{
    uint8_t *original = result->bytes + 8 * sizeof(int);
    uint8_t *updated = original + MOST_IV_BYTES;
    const int answers[8] = {
        EVP_CIPHER_CTX_get_key_length(context),
        EVP_CIPHER_CTX_get_iv_length(context),
        EVP_CIPHER_CTX_get_tag_length(context),
        EVP_CIPHER_CTX_get_block_size(context),
        EVP_CIPHER_CTX_get_num(context),
        EVP_CIPHER_CTX_get_original_iv(context, original, MOST_IV_BYTES),
        EVP_CIPHER_CTX_get_updated_iv(context, updated, MOST_IV_BYTES),
    };

    /* OpenSSL's CCM fills the whole buffer, from whatever follows its IV. */
    if (EVP_CIPHER_CTX_get_mode(context) == EVP_CIPH_CCM_MODE) {
        memset(original + answers[1], 0, MOST_IV_BYTES - (size_t)answers[1]);
        memset(updated + answers[1], 0, MOST_IV_BYTES - (size_t)answers[1]);
    }
    memcpy(result->bytes, answers, sizeof answers);
    result->shown = (size_t)(updated + MOST_IV_BYTES - result->bytes);
    result->status = 1;
}

static int replace_by_copy(struct twin_side *side)
{
    EVP_CIPHER_CTX *copy = EVP_CIPHER_CTX_new();
    const int status = EVP_CIPHER_CTX_copy(copy, side->context);

    EVP_CIPHER_CTX_free(status == 1 ? side->context : copy);
    if (status == 1)
        side->context = copy;
    return status;
}

/* Passes over those of libcrypto's parameter accessors, which the module does not link. */
static unsigned long take_first_error(void)
{
    unsigned long first = 0;

    for (unsigned long error = ERR_get_error(); error != 0; error = ERR_get_error())
        if (first == 0 && ERR_GET_LIB(error) != ERR_LIB_CRYPTO)
            first = error;
    return first;
}

const struct outcome *side_call(struct twin_side *side, struct call call)
{
    const OSSL_PARAM params[] = {call.param, OSSL_PARAM_END};
    EVP_CIPHER_CTX *context = side->context;
    struct outcome *result = &side->last;

    *result = (struct outcome){0};
    switch (call.kind) {
    case CALL_RESET:
    case CALL_INIT:
        result->status =
            EVP_CipherInit_ex2(context, call.kind == CALL_RESET ? side->cipher : NULL, call.key,
                               call.iv, call.number, call.param.key != NULL ? params : NULL);
        break;
    case CALL_PADDING:
        result->status = EVP_CIPHER_CTX_set_padding(context, call.number);
        break;
    case CALL_KEY_LENGTH:
        result->status = EVP_CIPHER_CTX_set_key_length(context, call.number);
        break;
    case CALL_CONTROL:
        call_control(context, &call, result);
        break;
    case CALL_SET:
        result->status = EVP_CIPHER_CTX_set_params(context, params);
        break;
    case CALL_GET:
        get_param(context, call.param, result);
        break;
    case CALL_GETTERS:
        call_getters(context, result);
        break;
    case CALL_TLS_MAC:
        get_param(context, (OSSL_PARAM)OSSL_PARAM_octet_ptr(OSSL_CIPHER_PARAM_TLS_MAC, NULL, 0),
                  result);
        break;
    case CALL_COPY:
        result->status = replace_by_copy(side);
        break;
    default:
        call_with_data(context, &call, result);
    }
    result->succeeded = result->status > 0;
    result->error = take_first_error();
    return result;
}

static void remember(struct twin *twin, const struct call *call)
{
    static const char *const names[CALL_KIND_COUNT] = {
        "reset",      "init",    "update", "aad", "one-shot", "final",   "padding",
        "key-length", "control", "set",    "get", "getters",  "tls-mac", "copy",
    };
    const size_t half = sizeof twin->history / 2;
    size_t used = call->kind == CALL_RESET ? 0 : strlen(twin->history);

    if (used > 3 * half / 2) {
        memmove(twin->history, twin->history + half, half);
        used -= half;
    }
    snprintf(twin->history + used, sizeof twin->history - used,
             "\n    %s control=%#x number=%d size=%zu%s%s%s %s/%u/%zu: %d", names[call->kind],
             (unsigned)call->control, call->number, call->size, call->in_place ? " in-place" : "",
             call->key != NULL ? " key" : "", call->iv != NULL ? " iv" : "",
             call->param.key != NULL ? call->param.key : "", call->param.data_type,
             call->param.data_size, twin->stock.last.status);
}

bool twin_call(struct twin *twin, struct call call)
{
    const struct outcome *ours = side_call(&twin->ours, call);
    const struct outcome *stock = side_call(&twin->stock, call);

    remember(twin, &call);
    return CHECK(ours->status == stock->status && ours->length == stock->length &&
                     (ours->error == stock->error ||
                      (twin->may_add_reasons && stock->error == 0 && !ours->succeeded)) &&
                     memcmp(ours->bytes, stock->bytes, stock->shown) == 0,
                 "%s differs from OpenSSL: status %d/%d, length %zd/%zd, error %lx/%lx, "
                 "%zu of %zu bytes agree, after%s",
                 twin->offer->name, ours->status, stock->status, (ssize_t)ours->length,
                 (ssize_t)stock->length, ours->error, stock->error,
                 first_difference(ours->bytes, stock->bytes, stock->shown), stock->shown,
                 twin->history);
}

bool twin_succeeds(struct twin *twin, struct call call)
{
    return twin_call(twin, call) &&
           CHECK(twin->ours.last.succeeded, "%s fails after%s", twin->offer->label, twin->history);
}

bool twin_open(struct twin *twin, const struct offer *offer)
{
    EVP_CIPHER *stock = try_fetch_cipher(stock_library(), offer->name, NULL);

    if (stock == NULL)
        return false;
    *twin = (struct twin){
        .offer = offer,
        .ours = {.cipher = offer->evp, .context = EVP_CIPHER_CTX_new()},
        .stock = {.cipher = stock, .context = EVP_CIPHER_CTX_new()},
    };
    REQUIRE(twin_succeeds(twin, (struct call){CALL_RESET, .number = 1}), "no contexts");
    return true;
}

void twin_close(struct twin *twin)
{
    EVP_CIPHER_CTX_free(twin->ours.context);
    EVP_CIPHER_CTX_free(twin->stock.context);
    EVP_CIPHER_free(twin->stock.cipher);
}

bool stock_takes_offsets(void)
{
    static int answer = -1;

    if (answer >= 0)
        return answer;

    EVP_CIPHER *cipher = try_fetch_cipher(stock_library(), "AES-128-CTR", NULL);
    struct twin_side side = {cipher, EVP_CIPHER_CTX_new(), {0}};
    unsigned offset = 1;

    side_call(&side, (struct call){CALL_RESET, .number = 1});
    side_call(&side, (struct call){CALL_SET, .param = OSSL_PARAM_uint("num", &offset)});
    answer = side.last.succeeded;
    EVP_CIPHER_CTX_free(side.context);
    EVP_CIPHER_free(cipher);
    return answer;
}
