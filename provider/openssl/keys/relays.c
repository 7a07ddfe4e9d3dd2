#include "openssl/keys/relays.h"

#include "openssl/keys/passing_on.h"
#include "openssl/registry/provider_context.h"

/* These apply a macro to consecutive numbers, which they spell in octal. */
/* clang-format off */
#define EIGHT(macro, n) \
    macro(n##0) macro(n##1) macro(n##2) macro(n##3) macro(n##4) macro(n##5) macro(n##6) macro(n##7)
#define SIXTY_FOUR(macro, n) \
    EIGHT(macro, n##0) EIGHT(macro, n##1) EIGHT(macro, n##2) EIGHT(macro, n##3) \
    EIGHT(macro, n##4) EIGHT(macro, n##5) EIGHT(macro, n##6) EIGHT(macro, n##7)

#define EACH_NEWCTX(macro) \
    SIXTY_FOUR(macro, 00) SIXTY_FOUR(macro, 01) SIXTY_FOUR(macro, 02) SIXTY_FOUR(macro, 03) \
    SIXTY_FOUR(macro, 04)
#define EACH_LIST(macro) EIGHT(macro, 0)
#define EACH_CONTEXT_LIST(macro) SIXTY_FOUR(macro, 00) SIXTY_FOUR(macro, 01)
/* clang-format on */

/* Ciphers and KDFs agree on the types of these three. */
__attribute__((noinline)) static void *call_newctx(const struct provider *provider, size_t number)
{
    const struct relay_target *target = &passing_on_relays(provider->passing_on)->newctx[number];

    return OSSL_FUNC_cipher_newctx(&target->entry)(target->provctx);
}

__attribute__((noinline)) static const OSSL_PARAM *call_list(const struct provider *provider,
                                                             size_t number)
{
    const struct relay_target *target = &passing_on_relays(provider->passing_on)->lists[number];

    return OSSL_FUNC_cipher_gettable_params(&target->entry)(target->provctx);
}

__attribute__((noinline)) static const OSSL_PARAM *
call_context_list(void *context, const struct provider *provider, size_t number)
{
    const struct relay_target *target =
        &passing_on_relays(provider->passing_on)->context_lists[number];

    return OSSL_FUNC_cipher_gettable_ctx_params(&target->entry)(context, target->provctx);
}

/* Cold, so that they lie unaligned on a few pages. */
#define DEFINE_NEWCTX(n)                                               \
    static __attribute__((cold)) void *relay_newctx_##n(void *provctx) \
    {                                                                  \
        return call_newctx(provctx, n);                                \
    }
#define DEFINE_LIST(n)                                                           \
    static __attribute__((cold)) const OSSL_PARAM *relay_list_##n(void *provctx) \
    {                                                                            \
        return call_list(provctx, n);                                            \
    }
#define DEFINE_CONTEXT_LIST(n)                                             \
    static __attribute__((cold))                                           \
    const OSSL_PARAM *relay_context_list_##n(void *context, void *provctx) \
    {                                                                      \
        return call_context_list(context, provctx, n);                     \
    }

EACH_NEWCTX(DEFINE_NEWCTX)
EACH_LIST(DEFINE_LIST)
EACH_CONTEXT_LIST(DEFINE_CONTEXT_LIST)

typedef void any_fn(void);

#define NAME_NEWCTX(n) (any_fn *)relay_newctx_##n,
#define NAME_LIST(n) (any_fn *)relay_list_##n,
#define NAME_CONTEXT_LIST(n) (any_fn *)relay_context_list_##n,

static any_fn *const newctx_relays[NEWCTX_RELAYS] = {EACH_NEWCTX(NAME_NEWCTX)};
static any_fn *const list_relays[LIST_RELAYS] = {EACH_LIST(NAME_LIST)};
static any_fn *const context_list_relays[CONTEXT_LIST_RELAYS] = {
    EACH_CONTEXT_LIST(NAME_CONTEXT_LIST)};

/* The numbers of one operation's functions. */
struct numbering {
    int newctx;
    int gettable_params;
    int gettable_ctx_params;
    int settable_ctx_params;
    int last; /* later ones take the peer's own opaque keys, or are unknown to us */
};

static const struct numbering cipher_numbering = {
    OSSL_FUNC_CIPHER_NEWCTX, OSSL_FUNC_CIPHER_GETTABLE_PARAMS, OSSL_FUNC_CIPHER_GETTABLE_CTX_PARAMS,
    OSSL_FUNC_CIPHER_SETTABLE_CTX_PARAMS, 18 /* OSSL_FUNC_CIPHER_PIPELINE_FINAL */};
static const struct numbering kdf_numbering = {
    OSSL_FUNC_KDF_NEWCTX, OSSL_FUNC_KDF_GETTABLE_PARAMS, OSSL_FUNC_KDF_GETTABLE_CTX_PARAMS,
    OSSL_FUNC_KDF_SETTABLE_CTX_PARAMS, OSSL_FUNC_KDF_SET_CTX_PARAMS};

void relays_init(struct relays *relays)
{
    relays->newctx_count = 0;
    relays->list_count = 0;
    relays->context_list_count = 0;
}

/* The relay that leads to `target`, which is a new one if need be; or NULL. */
static any_fn *relay_to(struct relay_target target, struct relay_target *targets, size_t *count,
                        any_fn *const *relays, size_t capacity)
{
    for (size_t i = *count; i-- > 0;)
        if (targets[i].entry.function == target.entry.function &&
            targets[i].provctx == target.provctx)
            return relays[i];
    if (*count == capacity)
        return NULL;
    targets[*count] = target;
    return relays[(*count)++];
}

static any_fn *adapt(struct relays *relays, const struct numbering *numbering,
                     struct relay_target target)
{
    const int id = target.entry.function_id;

    if (id == numbering->newctx)
        return relay_to(target, relays->newctx, &relays->newctx_count, newctx_relays,
                        NEWCTX_RELAYS);
    if (id == numbering->gettable_params)
        return relay_to(target, relays->lists, &relays->list_count, list_relays, LIST_RELAYS);
    if (id == numbering->gettable_ctx_params || id == numbering->settable_ctx_params)
        return relay_to(target, relays->context_lists, &relays->context_list_count,
                        context_list_relays, CONTEXT_LIST_RELAYS);
    return target.entry.function;
}

size_t relays_adapt(struct relays *relays, int operation, struct delegate delegate,
                    OSSL_DISPATCH functions[MAX_RELAYED_FUNCTIONS])
{
    const struct numbering *numbering =
        operation == OSSL_OP_CIPHER ? &cipher_numbering : &kdf_numbering;
    size_t count = 0;

    for (const OSSL_DISPATCH *entry = delegate.functions; entry->function_id != 0; entry++) {
        if (entry->function_id > numbering->last || entry->function == NULL)
            continue;

        any_fn *function =
            adapt(relays, numbering, (struct relay_target){*entry, delegate.provctx});

        if (function == NULL || count == MAX_RELAYED_FUNCTIONS - 1)
            return 0;
        functions[count++] = (OSSL_DISPATCH){entry->function_id, function};
    }
    functions[count++] = (OSSL_DISPATCH){0};
    return count;
}
