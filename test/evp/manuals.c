/*
 * What provider-cipher(7), provider-digest(7) and provider-mac(7) ask of every algorithm, checked
 * on the module's dispatch tables. The three kinds have the same functions under other numbers.
 */
#include <openssl/core_names.h>
#include <openssl/params.h>

#include "core/bytes.h"
#include "evp/support/direct.h"
#include "support/check.h"

struct kind {
    int operation;
    int new_context, copy_context, free_context;
    int get, gettable;
    int get_context, gettable_context;
    int set_context, settable_context;
    int also_needed[4];
    const char *size_param; /* that the algorithm must answer without a context */
};

static const struct kind kinds[] = {
    {OSSL_OP_CIPHER,
     OSSL_FUNC_CIPHER_NEWCTX,
     OSSL_FUNC_CIPHER_DUPCTX,
     OSSL_FUNC_CIPHER_FREECTX,
     OSSL_FUNC_CIPHER_GET_PARAMS,
     OSSL_FUNC_CIPHER_GETTABLE_PARAMS,
     OSSL_FUNC_CIPHER_GET_CTX_PARAMS,
     OSSL_FUNC_CIPHER_GETTABLE_CTX_PARAMS,
     OSSL_FUNC_CIPHER_SET_CTX_PARAMS,
     OSSL_FUNC_CIPHER_SETTABLE_CTX_PARAMS,
     {OSSL_FUNC_CIPHER_ENCRYPT_INIT, OSSL_FUNC_CIPHER_DECRYPT_INIT, OSSL_FUNC_CIPHER_UPDATE,
      OSSL_FUNC_CIPHER_FINAL},
     OSSL_CIPHER_PARAM_BLOCK_SIZE},
    {OSSL_OP_DIGEST,
     OSSL_FUNC_DIGEST_NEWCTX,
     OSSL_FUNC_DIGEST_DUPCTX,
     OSSL_FUNC_DIGEST_FREECTX,
     OSSL_FUNC_DIGEST_GET_PARAMS,
     OSSL_FUNC_DIGEST_GETTABLE_PARAMS,
     OSSL_FUNC_DIGEST_GET_CTX_PARAMS,
     OSSL_FUNC_DIGEST_GETTABLE_CTX_PARAMS,
     OSSL_FUNC_DIGEST_SET_CTX_PARAMS,
     OSSL_FUNC_DIGEST_SETTABLE_CTX_PARAMS,
     {OSSL_FUNC_DIGEST_INIT, OSSL_FUNC_DIGEST_UPDATE, OSSL_FUNC_DIGEST_FINAL},
     OSSL_DIGEST_PARAM_SIZE},
    {OSSL_OP_MAC,
     OSSL_FUNC_MAC_NEWCTX,
     OSSL_FUNC_MAC_DUPCTX,
     OSSL_FUNC_MAC_FREECTX,
     OSSL_FUNC_MAC_GET_PARAMS,
     OSSL_FUNC_MAC_GETTABLE_PARAMS,
     OSSL_FUNC_MAC_GET_CTX_PARAMS,
     OSSL_FUNC_MAC_GETTABLE_CTX_PARAMS,
     OSSL_FUNC_MAC_SET_CTX_PARAMS,
     OSSL_FUNC_MAC_SETTABLE_CTX_PARAMS,
     {OSSL_FUNC_MAC_INIT, OSSL_FUNC_MAC_UPDATE, OSSL_FUNC_MAC_FINAL},
     OSSL_MAC_PARAM_SIZE},
};

static const char *missing_function(const struct kind *kind, const OSSL_DISPATCH *all)
{
    const int needed[] = {kind->new_context, kind->copy_context, kind->free_context,    kind->get,
                          kind->gettable,    kind->get_context,  kind->gettable_context};

    for (size_t i = 0; i < COUNT_OF(needed); i++)
        if (find_function(all, needed[i])->function == NULL)
            return "lacks a function for its context or its parameters";
    for (size_t i = 0; i < COUNT_OF(kind->also_needed) && kind->also_needed[i] != 0; i++)
        if (find_function(all, kind->also_needed[i])->function == NULL)
            return "lacks an init, update or final";
    if ((find_function(all, kind->set_context)->function == NULL) !=
        (find_function(all, kind->settable_context)->function == NULL))
        return "sets parameters without saying which";
    return NULL;
}

/* Asks for one number. With a context, the algorithm's own function is not used. */
static bool answers(const struct kind *kind, const OSSL_DISPATCH *all, void *context,
                    const char *key)
{
    size_t number = 0;
    OSSL_PARAM params[] = {OSSL_PARAM_size_t(key, &number), OSSL_PARAM_END};
    const int done =
        context != NULL
            ? OSSL_FUNC_mac_get_ctx_params(find_function(all, kind->get_context))(context, params)
            : OSSL_FUNC_mac_get_params(find_function(all, kind->get))(params);

    return done == 1 && OSSL_PARAM_modified(params) == 1;
}

static bool answers_its_numbers(const struct kind *kind, const OSSL_DISPATCH *all, void *context,
                                const OSSL_PARAM *listed)
{
    for (; listed != NULL && listed->key != NULL; listed++)
        if (listed->data_type <= OSSL_PARAM_UNSIGNED_INTEGER &&
            !answers(kind, all, context, listed->key))
            return false;
    return listed != NULL;
}

static const char *context_fault(const struct kind *kind, const OSSL_DISPATCH *all, void *provider,
                                 void *context)
{
    OSSL_FUNC_mac_gettable_ctx_params_fn *gettable =
        OSSL_FUNC_mac_gettable_ctx_params(find_function(all, kind->gettable_context));
    OSSL_FUNC_mac_settable_ctx_params_fn *settable =
        OSSL_FUNC_mac_settable_ctx_params(find_function(all, kind->settable_context));
    OSSL_FUNC_mac_set_ctx_params_fn *set =
        OSSL_FUNC_mac_set_ctx_params(find_function(all, kind->set_context));

    if (OSSL_FUNC_mac_get_ctx_params(find_function(all, kind->get_context))(context, NULL) != 1 ||
        (set != NULL && set(context, NULL) != 1))
        return "refuses an absent list of parameters";
    if (gettable(NULL, provider) == NULL || (settable != NULL && settable(NULL, provider) == NULL))
        return "lists no parameters without a context";
    if (!answers_its_numbers(kind, all, context, gettable(context, provider)))
        return "lists a parameter of its context that it does not answer";
    return NULL;
}

static const char *fault_of(const struct kind *kind, const OSSL_DISPATCH *all, void *provider)
{
    const char *fault = missing_function(kind, all);

    if (fault != NULL)
        return fault;
    if (!answers(kind, all, NULL, kind->size_param) ||
        !answers_its_numbers(
            kind, all, NULL,
            OSSL_FUNC_mac_gettable_params(find_function(all, kind->gettable))(provider)))
        return "does not answer its size, or a parameter that it lists";

    OSSL_FUNC_mac_freectx_fn *free_context =
        OSSL_FUNC_mac_freectx(find_function(all, kind->free_context));
    void *context = OSSL_FUNC_mac_newctx(find_function(all, kind->new_context))(provider);
    void *copy = OSSL_FUNC_mac_dupctx(find_function(all, kind->copy_context))(context);

    free_context(context);
    free_context(NULL);
    fault = copy != NULL ? context_fault(kind, all, provider, copy) : "cannot copy a new context";
    free_context(copy);
    return fault;
}

static int refuse(void *context, OSSL_PARAM *params)
{
    (void)context;
    (void)params;
    return 0;
}

/* The first entry for a number is the one found, so one in front spoils the table. */
static void check_fault_is_seen(const struct kind *kind, const OSSL_DISPATCH *all, void *provider)
{
    OSSL_DISPATCH spoilt[32] = {{kind->get_context, (void (*)(void))refuse}};

    for (size_t i = 0; all[i].function_id != 0 && i + 2 < COUNT_OF(spoilt); i++)
        spoilt[i + 1] = all[i];
    CHECK(fault_of(kind, spoilt, provider) != NULL, "a function that always fails went unseen");
}

int main(void)
{
    struct setup setup = setup_open_alone((struct setup_settings){.constant_time = "required"});
    void *provider = OSSL_PROVIDER_get0_provider_ctx(setup.sliced);

    for (const struct kind *kind = kinds; kind < kinds + COUNT_OF(kinds); kind++) {
        int no_cache = 0;
        const OSSL_ALGORITHM *entry =
            OSSL_PROVIDER_query_operation(setup.sliced, kind->operation, &no_cache);

        REQUIRE(entry != NULL && entry->algorithm_names != NULL, "a kind of algorithm is missing");
        check_fault_is_seen(kind, entry->implementation, provider);
        for (; entry->algorithm_names != NULL; entry++) {
            /* Like OpenSSL's, it has no size before it has a key. keyed_hashes.c compares them. */
            if (strcmp(entry->algorithm_names, "HMAC") == 0)
                continue;

            const char *fault = fault_of(kind, entry->implementation, provider);

            CHECK(fault == NULL, "%s %s", entry->algorithm_names, fault);
        }
    }
    setup_close(&setup);
    return check_summary();
}
