#include "survey.h"

#include <ctype.h>
#include <openssl/provider.h>
#include <stdio.h>
#include <string.h>

/*
 * Shown whoever serves them. Where OpenSSL has the family, these are names that it has. AES-256-CTR
 * is what the random generator runs on, so it may be served apart from the rest.
 */
static const char *const examples[] = {
    "AES-128-CTR",  "AES-128-CBC",      "AES-256-CTR",      "AES-256-GCM",       "BF-ECB",
    "BF-CBC",       "CAMELLIA-128-CTR", "CAMELLIA-128-CBC", "ChaCha20-Poly1305", "DES-EDE3-ECB",
    "DES-EDE3-CBC", "KASUMI-CTR",       "KASUMI-CBC",       "KASUMI-F8",         "KASUMI-F9",
    "MISTY1-CTR",   "MISTY1-CBC",       "SERPENT-256-CTR",  "SERPENT-256-CBC",   "SHA2-256",
    "SHA2-512",     "TWOFISH-256-CTR",  "TWOFISH-256-CBC",  "WHIRLPOOL",
};

/* As the `decline` setting spells it. */
static void name_family(char family[MAX_NAME_BYTES], const char *name)
{
    if (strncmp(name, "BF-", strlen("BF-")) == 0)
        name = "blowfish";
    else if (strcmp(name, "POLY1305") == 0)
        name = "chacha20";
    snprintf(family, MAX_NAME_BYTES, "%.*s", (int)strcspn(name, "-"), name);
    for (char *letter = family; *letter != '\0'; letter++)
        *letter = (char)tolower((unsigned char)*letter);
}

static void add_row(struct report *report, const char *name)
{
    struct algorithm algorithm;

    if (report->row_count == MAX_ROWS)
        return;
    struct row *row = &report->rows[report->row_count++];

    snprintf(row->name, sizeof row->name, "%s", name);
    name_family(row->family, name);
    if (!algorithm_open(&algorithm, NULL, name, NULL))
        return;
    if (algorithm.provider == report->sliced) {
        row->provider = "sliced";
        row->kernel = algorithm_kernel(&algorithm);
    } else {
        row->provider = OSSL_PROVIDER_get0_name(algorithm.provider);
    }
    algorithm_close(&algorithm);
}

static bool is_cbc(const char *name)
{
    const char *mode = strrchr(name, '-');

    return mode != NULL && strcmp(mode, "-CBC") == 0;
}

struct search {
    struct report *report;
    OSSL_LIB_CTX *library;
};

/* CBC gets a row of its own, because its encryption gains far less than the parallel modes. */
static void add_row_if_new(const char *name, void *state)
{
    const struct search *search = state;
    const struct row *rows = search->report->rows;
    char family[MAX_NAME_BYTES];
    struct algorithm algorithm;

    name_family(family, name);
    for (size_t i = 0; i < search->report->row_count; i++)
        if (strcmp(rows[i].family, family) == 0 && is_cbc(rows[i].name) == is_cbc(name))
            return;
    if (algorithm_open(&algorithm, search->library, name, "provider=sliced") &&
        algorithm_kernel(&algorithm).name[0] != '\0')
        add_row(search->report, name);
    algorithm_close(&algorithm);
}

void survey_other_families(struct report *report, OSSL_LIB_CTX *library,
                           const OSSL_PROVIDER *sliced)
{
    struct search search = {report, library};

    for_each_algorithm(sliced, add_row_if_new, &search);
}

void survey_families(struct report *report)
{
    for (size_t i = 0; i < sizeof examples / sizeof examples[0]; i++)
        add_row(report, examples[i]);
    if (report->sliced != NULL)
        survey_other_families(report, NULL, report->sliced);
}
