/* The settings parser: every way of typing a value, and what it says about one it does not know. */
#include "openssl/host/settings.h"

#include <stdlib.h>

#include "core/bytes.h"
#include "primitives/block/aes.h"
#include "primitives/polyhash/ghash.h"
#include "support/check.h"

struct outcome {
    struct settings settings;
    char said[16384];
};

static struct outcome parse(enum setting setting, const char *file, const char *environment)
{
    struct outcome outcome = {0};
    struct setting_text texts[SETTING_COUNT] = {0};
    FILE *complaints = fmemopen(outcome.said, sizeof outcome.said - 1, "w");

    REQUIRE(complaints != NULL, "fmemopen");
    texts[setting] = (struct setting_text){file, environment};
    settings_parse(&outcome.settings, texts, complaints);
    REQUIRE(fclose(complaints) == 0, "fclose");
    return outcome;
}

static void test_spellings(void)
{
    static const char *const lists[] = {
        "avx2,gfni",   "AVX2, Gfni",      "avx2 gfni",     "gfni:avx2",          "\"avx2, gfni\"",
        "avx2,gfni\r", "'avx2' 'gfni'\n", "\tavx2,,gfni,", "avx2,gfni,avx2\r\n",
    };
    static const char *const requirements[] = {"required", "REQUIRED\r", " \"Required\" "};

    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        const struct outcome outcome = parse(SETTING_DISABLE, lists[i], NULL);

        CHECK(outcome.settings.disabled == (CPU_AVX2 | CPU_GFNI), "list %zu", i);
        CHECK(outcome.said[0] == '\0', "list %zu: %s", i, outcome.said);
    }
    for (size_t i = 0; i < COUNT_OF(requirements); i++) {
        const struct outcome outcome = parse(SETTING_CONSTANT_TIME, NULL, requirements[i]);

        CHECK(outcome.settings.constant_time == CONSTANT_TIME_REQUIRED && outcome.said[0] == '\0',
              "value %zu", i);
    }
}

static void test_strictest_word_wins(void)
{
    static const struct {
        const char *text;
        enum constant_time meaning;
    } cases[] = {
        {"Preferred", CONSTANT_TIME_PREFERRED},
        {"STANDARD", CONSTANT_TIME_STANDARD},
        {"standard preferred", CONSTANT_TIME_STANDARD},
        {"preferred standard", CONSTANT_TIME_STANDARD},
        {"required preferred", CONSTANT_TIME_REQUIRED},
        {"standard required standard", CONSTANT_TIME_REQUIRED},
        {"preferred tables", CONSTANT_TIME_REQUIRED},
    };

    for (size_t i = 0; i < COUNT_OF(cases); i++)
        CHECK(parse(SETTING_CONSTANT_TIME, cases[i].text, NULL).settings.constant_time ==
                  cases[i].meaning,
              "%s", cases[i].text);
}

static void test_features(void)
{
    for (size_t i = 0; i < CPU_FEATURE_COUNT; i++)
        CHECK(parse(SETTING_DISABLE, cpu_feature_name(i), NULL).settings.disabled == 1U << i, "%s",
              cpu_feature_name(i));
    CHECK(parse(SETTING_DISABLE, "ALL", NULL).settings.disabled == CPU_ALL, "all");
    CHECK(parse(SETTING_DISABLE, "av avx22", NULL).settings.disabled == 0, "only whole names");
}

static void test_environment_overrides(void)
{
    static const char *const blanks[] = {NULL, "", " ", "\r", "\"\""};

    CHECK(parse(SETTING_DISABLE, "sha", "gfni").settings.disabled == CPU_GFNI, "override");
    CHECK(parse(SETTING_DISABLE, "wrong", "gfni").said[0] == '\0', "the file's value is not read");
    for (size_t i = 0; i < COUNT_OF(blanks); i++) {
        CHECK(parse(SETTING_DISABLE, "sha", blanks[i]).settings.disabled == CPU_SHA, "blank %zu",
              i);
        CHECK(parse(SETTING_CONSTANT_TIME, blanks[i], NULL).settings.constant_time ==
                  CONSTANT_TIME_STANDARD,
              "blank %zu", i);
    }
}

static void test_families(void)
{
    for (unsigned named = 0; named < FAMILY_COUNT; named++) {
        const struct settings settings = parse(SETTING_DECLINE, family_names[named], NULL).settings;

        for (unsigned family = 0; family < FAMILY_COUNT; family++)
            CHECK(settings_decline(&settings, family, IN_DEFAULT_PROVIDER) == (family == named),
                  "declining %s, and %s", family_names[named], family_names[family]);
    }
}

/* Such a kernel is built on another. */
static bool is_fused(const struct kernel_traits *kernel)
{
    for (const struct kernel_traits *const *base = generated_kernels; *base != NULL; base++)
        if (kernel->primitive == *base)
            return true;
    return false;
}

static void test_kernels(void)
{
    const struct settings naming =
        parse(SETTING_KERNELS, "ghash-portable, AES-Portable, ghash-portable", NULL).settings;

    CHECK(naming.named_count == 2 && naming.named[0] == &ghash_reference.traits &&
              naming.named[1] == &aes_cipher.reference->traits,
          "kernels keep their order, and each is noted once");
    for (const struct kernel_traits *const *kernel = generated_kernels; *kernel != NULL; kernel++) {
        const struct settings one = parse(SETTING_KERNELS, (*kernel)->name, NULL).settings;

        CHECK(is_fused(*kernel) ? one.named_count == 0
                                : one.named_count == 1 && one.named[0] == *kernel,
              "naming %s", (*kernel)->name);
    }
}

static void test_groups(void)
{
    const struct settings legacy = parse(SETTING_DECLINE, "Legacy", NULL).settings;
    const struct settings extra = parse(SETTING_DECLINE, "EXTRA", NULL).settings;
    const struct settings all = parse(SETTING_DECLINE, "all", NULL).settings;

    for (unsigned home = IN_DEFAULT_PROVIDER; home <= NOT_IN_OPENSSL; home++) {
        CHECK(settings_decline(&legacy, FAMILY_DES, home) == (home == IN_LEGACY_PROVIDER),
              "legacy");
        CHECK(settings_decline(&extra, FAMILY_AES, home) == (home == NOT_IN_OPENSSL), "extra");
        CHECK(settings_decline(&all, FAMILY_AES, home), "all");
    }
}

/* Ends a complaint about `decline`. */
static const char *with_families(const char *start)
{
    static char text[1024];
    size_t length = (size_t)snprintf(text, sizeof text, "%s; the choices are ", start);

    for (unsigned family = 0; family < FAMILY_COUNT; family++)
        length +=
            (size_t)snprintf(text + length, sizeof text - length, "%s, ", family_names[family]);
    snprintf(text + length, sizeof text - length, "legacy, extra, all\n");
    return text;
}

static void expect_complaint(struct outcome outcome, const char *expected)
{
    CHECK(strcmp(outcome.said, expected) == 0, "said: %s", outcome.said);
}

static void test_complaints(void)
{
    const struct outcome family = parse(SETTING_DECLINE, "three, aes", NULL);
    const struct outcome timing = parse(SETTING_CONSTANT_TIME, "preferred", "no");
    const struct outcome kernel = parse(SETTING_KERNELS, "%s\033[2J", NULL);
    char long_word[1000] = {0};

    expect_complaint(family, with_families("sliced: decline: unknown value \"three\" is ignored"));
    CHECK(settings_decline(&family.settings, FAMILY_AES, IN_DEFAULT_PROVIDER),
          "the rest of the list still counts");
    expect_complaint(timing, "sliced: SLICED_CONSTANT_TIME: unknown value \"no\" is taken as "
                             "required; the choices are preferred, standard, required\n");
    CHECK(timing.settings.constant_time == CONSTANT_TIME_REQUIRED,
          "an unknown value is the strict one");
    CHECK(strstr(kernel.said, "sliced: kernels: unknown value \"%s\\x1b[2J\" is ignored; "
                              "the choices are ") == kernel.said &&
              strstr(kernel.said, "aes-portable, ") != NULL &&
              strstr(kernel.said, ", ghash-portable") != NULL,
          "said: %s", kernel.said);
    memset(long_word, 'x', sizeof long_word - 1);
    CHECK(strlen(parse(SETTING_DECLINE, long_word, NULL).said) < 120 + strlen(with_families("")),
          "a long word is cut short");
}

static void test_many_unknown_words(void)
{
    static char words[sizeof "aes-portable" + 2 * 20000] = "aes-portable";

    for (size_t i = strlen(words); i < sizeof words - 1; i++)
        words[i] = words[i - 1] == ',' ? 'x' : ',';

    const struct outcome kernels = parse(SETTING_KERNELS, NULL, words);

    expect_complaint(kernels,
                     "sliced: SLICED_KERNELS: unknown value \"x\" and 19999 more are ignored\n");
    CHECK(kernels.settings.named_count == 1, "the known word still counts");
    expect_complaint(
        parse(SETTING_DECLINE, "aes three four", NULL),
        with_families("sliced: decline: unknown value \"three\" and 1 more are ignored"));
}

static bool reports_to(const char *path, const char *file, const char *environment)
{
    const struct outcome outcome = parse(SETTING_REPORT, file, environment);

    return strcmp(outcome.settings.report, path) == 0 && outcome.said[0] == '\0';
}

static void test_report(void)
{
    static char long_path[MAX_REPORT_PATH_BYTES + 1];

    CHECK(reports_to("", NULL, NULL), "there is none unless one is asked for");
    CHECK(reports_to("/a b/Jo's, 1:2", " \"/a b/Jo's, 1:2\"\r", "''"), "a path is not a list");
    CHECK(reports_to("mine", "theirs", "mine\r\n"), "the environment wins");
    CHECK(reports_to("", "theirs", "/dev/null"), "the environment can switch it off");
    memset(long_path, 'x', MAX_REPORT_PATH_BYTES);
    CHECK(reports_to(long_path + 1, long_path + 1, NULL), "the longest path");

    const struct outcome too_long = parse(SETTING_REPORT, long_path, NULL);

    CHECK(too_long.settings.report[0] == '\0' && strstr(too_long.said, "too long\n") != NULL,
          "a path is not cut short: %s", too_long.said);
}

/* Whatever the bytes, each complaint is one printable line. */
static void test_random_text(void)
{
    for (size_t round = 0; round < 2000; round++) {
        char text[40] = {0};

        random_fill(text, random_below(sizeof text));

        const struct outcome outcome = parse((enum setting)(round % SETTING_COUNT), text, NULL);
        bool clean = true;

        for (const char *at = outcome.said; *at != '\0'; at++)
            clean &= *at == '\n' ? at[1] == '\0' || strncmp(at + 1, "sliced: ", 8) == 0
                                 : *at >= ' ' && *at <= '~';
        CHECK(clean, "round %zu: %s", round, outcome.said);
    }
}

int main(void)
{
    test_spellings();
    test_strictest_word_wins();
    test_features();
    test_environment_overrides();
    test_families();
    test_kernels();
    test_groups();
    test_complaints();
    test_many_unknown_words();
    test_report();
    test_random_text();
    return check_summary();
}
