#include "fuzz/menu.h"

#include "core/bytes.h"
#include "support/check.h"

enum {
    MOST_OFFERS = 1024,
};

static const struct setup_settings settings[] = {
    {0},
    {.constant_time = "preferred"},
    {.disable = "avx512,gfni,vaes,vpclmul,sha"},
    {.disable = "all", .constant_time = "required"},
};

static struct setup setups[COUNT_OF(settings)];
static struct offer offers[MOST_OFFERS];
static bool is_in_stock[MOST_OFFERS];
static size_t offer_count;

static void keep_offer(const struct offer *offer)
{
    EVP_CIPHER *stock = try_fetch_cipher(stock_library(), offer->name, NULL);

    REQUIRE(offer_count < MOST_OFFERS && EVP_CIPHER_up_ref(offer->evp) == 1, "cannot keep %s",
            offer->name);
    is_in_stock[offer_count] = stock != NULL;
    offers[offer_count++] = *offer;
    EVP_CIPHER_free(stock);
}

void menu_open(void)
{
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        setups[i] = setup_open(settings[i]);
        for_each_offer(&setups[i], keep_offer);
        for_each_sealer(&setups[i], keep_offer);
    }
}

const struct setup *menu_choose_setup(void)
{
    return &setups[random_below(COUNT_OF(setups))];
}

const struct offer *menu_choose_offer(offer_filter *suits)
{
    const struct offer *suitable[MOST_OFFERS];
    size_t count = 0;

    for (size_t i = 0; i < offer_count; i++)
        if (suits(&offers[i]))
            suitable[count++] = &offers[i];
    REQUIRE(count > 0, "no cipher suits this target");
    return suitable[random_below(count)];
}

bool stock_has(const struct offer *offer)
{
    return is_in_stock[offer - offers];
}
