#include "evp/support/keyed_episodes.h"

#include <openssl/err.h>
#include <openssl/proverr.h>

#include "openssl/registry/digest_names.h"
#include "support/check.h"

static const char *our_name(void)
{
    size_t count = 0;

    while (digest_names[count].length > 0)
        count++;
    for (;;) {
        const char *name = digest_names[random_below(count)].text;
        EVP_MD *stock = EVP_MD_fetch(stock_library(), name, NULL);
        const bool is_known = stock != NULL;

        EVP_MD_free(stock);
        ERR_clear_error();
        if (is_known)
            return name;
    }
}

void list_add_digest(struct param_list *list, const struct setup *setup)
{
    static const char *const others[] = {"sha256", "Sha-1",   "MD5", "SHA3-256",
                                         "SM3",    "SHA2-25", ""};
    static const char *const queries[] = {"", "provider=default", "?maker=nobody", "maker=nobody"};
    static int number = 1;
    const char *name = one_in(4) ? others[random_below(COUNT_OF(others))] : our_name();
    const size_t oddity = random_below(32);

    list->names_digest = true;
    list->names_ours = has_our_digest(setup, name) && (oddity == 0 || oddity > 6);
    list_add(list, oddity == 4 ? OSSL_PARAM_construct_int(OSSL_ALG_PARAM_DIGEST, &number)
                               : text_param(OSSL_ALG_PARAM_DIGEST, name));
    if (oddity < COUNT_OF(queries))
        list_add(list, text_param(OSSL_ALG_PARAM_PROPERTIES, queries[oddity]));
    else if (oddity == 5)
        list_add(list, OSSL_PARAM_construct_int(OSSL_ALG_PARAM_PROPERTIES, &number));
    else if (oddity == 6)
        list_add(list, OSSL_PARAM_construct_int("engine", &number));
}

const uint8_t *some_bytes(void)
{
    static uint8_t material[2 * MATERIAL_BYTES];

    for (size_t i = 0; material[1] == 0 && i < sizeof material; i++)
        material[sizeof material - 1 - i] = (uint8_t)(i * i * 29 / 7 % 255 + 1);
    return material + random_below(MATERIAL_BYTES);
}

struct answer answer_of(int status)
{
    const struct answer answer = {status, ERR_peek_last_error()};

    ERR_clear_error();
    return answer;
}

/* A malformed parameter gets our reason, where OpenSSL gives none or its accessor's. */
static bool is_same_refusal(unsigned long ours, unsigned long stock)
{
    return ours == stock || (ERR_GET_REASON(ours) == PROV_R_FAILED_TO_GET_PARAMETER &&
                             (stock == 0 || ERR_GET_LIB(stock) == ERR_LIB_CRYPTO));
}

bool both_succeed(const struct answer answers[SIDES], const char *call, const struct setup *setup)
{
    const struct answer ours = answers[OUR_SIDE];
    const struct answer stock = answers[STOCK_SIDE];

    return CHECK(ours.status == stock.status &&
                     (ours.status == 1 ? ours.error == 0 || ours.error == stock.error
                                       : is_same_refusal(ours.error, stock.error)),
                 "%s [%s] gives %d and error %lx, and OpenSSL's %d and %lx", call, setup->label,
                 ours.status, ours.error, stock.status, stock.error) &&
           ours.status == 1;
}
