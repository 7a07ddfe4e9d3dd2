#include "timing/other_offers.h"

#include "support/check.h"
#include "support/digest_list.h"

void for_each_digest(const struct setup *setup, digest_fn *visit)
{
    for (size_t i = 0; digest_at(i) != NULL; i++) {
        EVP_MD *digest = EVP_MD_fetch(setup->library, digest_at(i)->name, "?provider=sliced");

        if (digest != NULL && EVP_MD_get0_provider(digest) == setup->sliced)
            visit(setup, digest);
        EVP_MD_free(digest);
    }
}

struct kernel_report digest_report(const EVP_MD *digest)
{
    struct kernel_report report = {.constant_time = -1};
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_string("kernel", report.name, sizeof report.name - 1),
                           OSSL_PARAM_int("constant-time", &report.constant_time), OSSL_PARAM_END};
    EVP_MD_CTX *context = EVP_MD_CTX_new();

    REQUIRE(EVP_DigestInit_ex2(context, digest, NULL) == 1 &&
                EVP_MD_CTX_get_params(context, params) == 1 && report.constant_time >= 0,
            "%s does not report its kernel", EVP_MD_get0_name(digest));
    EVP_MD_CTX_free(context);
    return report;
}

EVP_MAC_CTX *f9_open(const struct setup *setup, struct kernel_report *report)
{
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_string("kernel", report->name, sizeof report->name - 1),
                           OSSL_PARAM_int("constant-time", &report->constant_time), OSSL_PARAM_END};
    EVP_MAC *mac = EVP_MAC_fetch(setup->library, "KASUMI-F9", "provider=sliced");
    EVP_MAC_CTX *context = mac != NULL ? EVP_MAC_CTX_new(mac) : NULL;

    *report = (struct kernel_report){.constant_time = -1};
    REQUIRE(context != NULL && EVP_MAC_CTX_get_params(context, params) == 1 &&
                report->constant_time >= 0,
            "KASUMI-F9 does not report its kernel [%s]", setup->label);
    EVP_MAC_free(mac);
    return context;
}

void visit_with_kernel(const struct kernel_traits *kernel, setup_fn *visit)
{
    struct setup setup = setup_open((struct setup_settings){.kernels = kernel->name});

    if ((kernel->needs & ~setup.features) == 0)
        visit(&setup);
    else
        skip("%s through EVP: this CPU cannot run it", kernel->name);
    setup_close(&setup);
}

void for_each_digest_setup(setup_fn *visit)
{
    for (size_t i = 0; all_digests[i] != NULL; i++)
        for (struct kernel_walk walk = digest_kernels(all_digests[i]); kernel_next(&walk);)
            visit_with_kernel(walk.traits, visit);
}
