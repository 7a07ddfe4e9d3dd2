/* Sequences of calls and parameters, beside OpenSSL's own providers where those can take them. */
#include "evp/support/chacha.h"
#include "evp/support/episode.h"
#include "evp/support/keyed_episodes.h"
#include "evp/support/script.h"
#include "fuzz/digest_calls.h"
#include "fuzz/menu.h"
#include "fuzz/misuse.h"
#include "fuzz/target.h"
#include "support/check.h"

enum {
    SCRIPT_BYTES_PER_CALL = 4,
};

static void compare_cipher_calls(void)
{
    struct twin twin;

    REQUIRE(twin_open(&twin, menu_choose_offer(stock_has)), "OpenSSL has lost a cipher");
    if (is_sealing_mode(twin.offer->mode))
        script_run_random(&twin);
    else
        episode_run(&twin, 1 + random_script_left() / SCRIPT_BYTES_PER_CALL);
    twin_close(&twin);
}

static bool any_offer(const struct offer *offer)
{
    (void)offer;
    return true;
}

void target_prepare(void)
{
    menu_open();
    episodes_prepare();
}

void target_run(void)
{
    switch (random_below(9)) {
    case 0:
        compare_digest_calls(menu_choose_setup());
        break;
    case 1:
        misuse_mac(menu_choose_setup());
        break;
    case 2:
        misuse_cipher(menu_choose_offer(any_offer));
        break;
    case 6:
        hmac_episode(menu_choose_setup(), random_script_left() / SCRIPT_BYTES_PER_CALL);
        break;
    case 7:
        pbkdf2_episode(menu_choose_setup(), random_script_left() / SCRIPT_BYTES_PER_CALL / 4);
        break;
    case 8:
        (one_in(2) ? chacha20_episode : poly1305_episode)(
            menu_choose_setup(), random_script_left() / SCRIPT_BYTES_PER_CALL);
        break;
    default:
        compare_cipher_calls();
    }
}
