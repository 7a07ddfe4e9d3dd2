#include "evp/support/chacha.h"

#include <openssl/err.h>

#include "support/check.h"
#include "support/emulated.h"
#include "support/kernel_lookup.h"

static void check_kernel(const struct setup *setup, struct kernel_walk kernels,
                         const struct kernel_report *report)
{
    const struct kernel_traits *kernel = kernel_called(kernels, report->name);
    const char *named = setup->settings.kernels;

    REQUIRE(kernel != NULL && report->constant_time == 1 && (kernel->needs & ~setup->features) == 0,
            "[%s] runs on %s", setup->label, report->name);
    if (named != NULL && kernel_called(kernels, named) != NULL)
        CHECK(strcmp(named, report->name) == 0, "[%s] runs on %s", setup->label, report->name);
}

bool chacha20_open(struct offer *offer, const struct setup *setup, struct kernel_report *report)
{
    if (!offer_open(offer, setup, "ChaCha20"))
        return false;

    EVP_CIPHER_CTX *context = EVP_CIPHER_CTX_new();

    REQUIRE(EVP_EncryptInit_ex2(context, offer->evp, NULL, NULL, NULL) == 1, "no context");
    *report = report_of(context);
    check_kernel(setup, chacha20_kernels(), report);
    EVP_CIPHER_CTX_free(context);
    return true;
}

EVP_MAC_CTX *poly1305_open(const struct setup *setup, struct kernel_report *report)
{
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_string("kernel", report->name, sizeof report->name - 1),
                           OSSL_PARAM_int("constant-time", &report->constant_time), OSSL_PARAM_END};
    EVP_MAC *mac = EVP_MAC_fetch(setup->library, "POLY1305", "provider=sliced");

    ERR_clear_error();
    if (mac == NULL)
        return NULL;

    EVP_MAC_CTX *context = EVP_MAC_CTX_new(mac);

    *report = (struct kernel_report){.constant_time = -1};
    REQUIRE(context != NULL && EVP_MAC_CTX_get_params(context, params) == 1, "no context");
    check_kernel(setup, poly1305_kernels(), report);
    EVP_MAC_free(mac);
    return context;
}

static void visit_each(struct kernel_walk walk, setup_fn *visit)
{
    while (kernel_next(&walk)) {
        struct setup setup = setup_open(
            (struct setup_settings){.kernels = walk.traits->name, .constant_time = "required"});

        if ((walk.traits->needs & ~setup.features) != 0)
            skip("%s through EVP: this CPU cannot run it", walk.traits->name);
        else if (!tested_without_emulator(walk.traits->needs))
            visit(&setup);
        setup_close(&setup);
    }
}

void for_each_chacha_setup(setup_fn *visit)
{
    visit_each(chacha20_kernels(), visit);
    visit_each(poly1305_kernels(), visit);
}

bool check_poly1305_answers(const struct setup *setup, const struct stanza *first, size_t count)
{
    struct kernel_report report;
    EVP_MAC_CTX *context = poly1305_open(setup, &report);

    if (context == NULL)
        return false;
    for (const struct stanza *stanza = first; stanza < first + count; stanza++) {
        const struct stanza_field *key = stanza_hex(stanza, "Key");
        const struct stanza_field *input = stanza_hex(stanza, "Input");
        const size_t cut = random_below(input->size + 1);
        uint8_t tag[POLY1305_TAG_BYTES];
        size_t size = 0;

        CHECK(EVP_MAC_init(context, key->bytes, key->size, NULL) == 1 &&
                  EVP_MAC_update(context, input->bytes, cut) == 1 &&
                  EVP_MAC_update(context, input->bytes + cut, input->size - cut) == 1 &&
                  EVP_MAC_final(context, tag, &size, sizeof tag) == 1 && size == sizeof tag &&
                  memcmp(tag, stanza_hex(stanza, "Poly1305")->bytes, size) == 0,
              "%s: %s is wrong", stanza->place, report.name);
    }
    EVP_MAC_CTX_free(context);
    return true;
}
