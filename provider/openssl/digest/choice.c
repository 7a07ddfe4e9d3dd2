#include "openssl/digest/choice.h"

#include "core/text.h"
#include "openssl/digest/context.h"
#include "openssl/keys/properties.h"
#include "openssl/registry/digest_names.h"
#include "openssl/registry/registry.h"

static bool suits_us(const char *query)
{
    return properties_all_hold(query, PROVIDER_PROPERTIES);
}

/* Where every clause of both queries holds for us, no provider can rank higher. */
static const struct offer *our_digest(const struct offer *user,
                                      const struct digest_request *request)
{
    const OSSL_PARAM *name = request->name;
    const OSSL_PARAM *properties = request->properties;

    if (request->engine != NULL || name == NULL || name->data_type != OSSL_PARAM_UTF8_STRING ||
        name->data == NULL)
        return NULL;
    if (properties != NULL && (properties->data_type != OSSL_PARAM_UTF8_STRING ||
                               (properties->data != NULL && !suits_us(properties->data))))
        return NULL;

    const struct word wanted = word_of(name->data);

    for (const struct digest_name *each = digest_names;
         each->length > 0 && each->length <= wanted.length; each++)
        if (words_match(wanted, (struct word){each->text, each->length}))
            return default_properties_pass(user->host, suits_us)
                       ? registry_offer(user->registry, each->algorithm)
                       : NULL;
    return NULL;
}

bool digest_choice_pass_on(const struct digest_choice *choice, const OSSL_PARAM *params)
{
    const int id = choice->user->mode->operation == OSSL_OP_MAC ? OSSL_FUNC_MAC_SET_CTX_PARAMS
                                                                : OSSL_FUNC_KDF_SET_CTX_PARAMS;

    return OSSL_FUNC_mac_set_ctx_params(passed_function(&choice->passed, id))(
               choice->passed.context, params) > 0;
}

/* A request may fail before it replaces the digest, or only give that an engine. */
static void name_earlier_digest(const struct digest_choice *choice, const struct digest *digest)
{
    const struct host *host = choice->user->host;
    const OSSL_PARAM params[] = {
        OSSL_PARAM_utf8_string(OSSL_ALG_PARAM_DIGEST, (char *)digest->name, strlen(digest->name)),
        OSSL_PARAM_END};

    host->set_error_mark(host->handle);
    (void)digest_choice_pass_on(choice, params);
    host->pop_error_to_mark(host->handle);
}

bool digest_choice_make(struct digest_choice *choice, const struct digest_request *request)
{
    const struct offer *user = choice->user;
    const struct offer *earlier = choice->ours;

    choice->ours = our_digest(user, request);
    if (choice->ours != NULL || choice->passed.context != NULL)
        return true;
    if (!passed_context_open(&choice->passed, user->host, user->mode->operation,
                             user->algorithm->names))
        return false;
    if (earlier != NULL)
        name_earlier_digest(choice, digest_of(earlier->algorithm));
    return true;
}

struct bid digest_user_bid(const struct offer *user)
{
    return digest_bid(digest_choose(&sha256_digest, user->policy));
}
