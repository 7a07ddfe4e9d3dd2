/* Any text for the settings, against a second reading of it that is made with strtok. */
#include "openssl/host/settings.h"

#include <stdlib.h>
#include <strings.h>

#include "core/bytes.h"
#include "fuzz/target.h"
#include "primitives/block/cipher.h"
#include "primitives/hash/digest.h"
#include "primitives/polyhash/ghash.h"
#include "support/check.h"

enum {
    MOST_TEXT_BYTES = 2048,
    MOST_WORDS = 512,
};

/* The first of the words that `decline` knows. */
enum {
    WORD_LEGACY,
    WORD_EXTRA,
    WORD_ALL,
    FIRST_FAMILY,
};

static struct {
    const char *list[MOST_WORDS];
    size_t count;
} known[SETTING_COUNT];

static void learn(enum setting setting, const char *word)
{
    REQUIRE(known[setting].count < MOST_WORDS, "too many words");
    known[setting].list[known[setting].count++] = word;
}

static void learn_kernels(struct kernel_walk walk)
{
    while (kernel_next(&walk))
        learn(SETTING_KERNELS, walk.traits->name);
}

void target_prepare(void)
{
    for (size_t i = 0; i < CPU_FEATURE_COUNT; i++)
        learn(SETTING_DISABLE, cpu_feature_name(i));
    learn(SETTING_DISABLE, "all");
    learn(SETTING_DECLINE, "legacy");
    learn(SETTING_DECLINE, "extra");
    learn(SETTING_DECLINE, "all");
    for (size_t i = 0; i < FAMILY_COUNT; i++)
        learn(SETTING_DECLINE, family_names[i]);
    for (const struct cipher *const *cipher = all_ciphers; *cipher != NULL; cipher++) {
        learn_kernels(cipher_kernels(*cipher));
        learn_kernels(kernels_of(KERNEL_LANES, *cipher));
    }
    for (const struct digest *const *digest = all_digests; *digest != NULL; digest++) {
        learn_kernels(digest_kernels(*digest));
        learn_kernels(kernels_of(KERNEL_LANES, *digest));
    }
    learn_kernels(ghash_kernels());
    for (const struct profile *profile = all_profiles; profile->name != NULL; profile++)
        learn(SETTING_TUNING, profile->name);
    learn(SETTING_REPORT, "/dev/null");
    learn(SETTING_CONSTANT_TIME, "preferred");
    learn(SETTING_CONSTANT_TIME, "standard");
    learn(SETTING_CONSTANT_TIME, "required");
}

/* Known words and any bytes, on the heap so that the sanitizer sees its end. Sometimes NULL. */
static char *some_text(enum setting setting)
{
    char text[MOST_TEXT_BYTES] = "";
    size_t used = 0;

    if (one_in(2))
        return NULL;
    while (used < sizeof text / 2 && random_script_left() > 0 && !one_in(32)) {
        if (one_in(3))
            used += (size_t)snprintf(text + used, sizeof text - used, "%s%s",
                                     known[setting].list[random_below(known[setting].count)],
                                     one_in(2) ? "," : "");
        else
            text[used++] = (char)(1 + random_below(255));
    }
    return strdup(text);
}

struct reading {
    size_t words;
    size_t unknown_words;
    bool is_mentioned[MOST_WORDS]; /* by place in `known` */
    const char *last_known;
};

static struct reading read_text(enum setting setting, const char *text)
{
    static const char separators[] = " \t\r\n\v\f,:\"'";
    struct reading reading = {0};
    char copy[MOST_TEXT_BYTES];

    snprintf(copy, sizeof copy, "%s", text != NULL ? text : "");
    for (char *word = strtok(copy, separators); word != NULL; word = strtok(NULL, separators)) {
        bool is_known = false;

        for (size_t i = 0; i < known[setting].count; i++) {
            if (strcasecmp(word, known[setting].list[i]) == 0) {
                is_known = reading.is_mentioned[i] = true;
                reading.last_known = known[setting].list[i];
            }
        }
        reading.words++;
        reading.unknown_words += !is_known;
    }
    return reading;
}

static bool names_kernel(const struct settings *settings, const char *name)
{
    for (size_t i = 0; i < settings->named_count; i++)
        if (strcmp(settings->named[i]->name, name) == 0)
            return true;
    return false;
}

static void check_declining(const struct settings *settings, const bool *is_mentioned)
{
    for (size_t i = 0; i < ALGORITHM_COUNT; i++) {
        const struct algorithm *algorithm = &all_algorithms[i];
        const bool is_declined =
            is_mentioned[WORD_ALL] ||
            (algorithm->family != FAMILY_NONE && is_mentioned[FIRST_FAMILY + algorithm->family]) ||
            (algorithm->home == IN_LEGACY_PROVIDER && is_mentioned[WORD_LEGACY]) ||
            (algorithm->home == NOT_IN_OPENSSL && is_mentioned[WORD_EXTRA]);

        CHECK(settings_decline(settings, algorithm->family, algorithm->home) == is_declined,
              "is wrong about declining %s", algorithm->names);
    }
}

static enum constant_time strictest_word(const struct reading *timing)
{
    if (timing->is_mentioned[2] || timing->unknown_words > 0)
        return CONSTANT_TIME_REQUIRED;
    return timing->is_mentioned[0] && !timing->is_mentioned[1] ? CONSTANT_TIME_PREFERRED
                                                               : CONSTANT_TIME_STANDARD;
}

static void check_meaning(const struct settings *settings, const struct reading *readings)
{
    cpu_features disabled = readings[SETTING_DISABLE].is_mentioned[CPU_FEATURE_COUNT] ? CPU_ALL : 0;

    for (size_t i = 0; i < CPU_FEATURE_COUNT; i++)
        disabled |= (cpu_features)readings[SETTING_DISABLE].is_mentioned[i] << i;
    CHECK(settings->disabled == disabled, "disables %#x, not %#x", settings->disabled, disabled);
    check_declining(settings, readings[SETTING_DECLINE].is_mentioned);
    for (size_t i = 0; i < known[SETTING_KERNELS].count; i++)
        CHECK(names_kernel(settings, known[SETTING_KERNELS].list[i]) ==
                  readings[SETTING_KERNELS].is_mentioned[i],
              "is wrong about preferring %s", known[SETTING_KERNELS].list[i]);
    CHECK(settings->constant_time == strictest_word(&readings[SETTING_CONSTANT_TIME]),
          "is wrong about constant time");
    CHECK((settings->profile != NULL ? settings->profile->name : NULL) ==
              readings[SETTING_TUNING].last_known,
          "is wrong about the profile");
}

/* The path is the text, less nothing but spaces and quotes at its ends. */
static void check_report(const char *path, struct setting_text texts)
{
    static const char wrapping[] = " \t\r\n\v\f\"'";
    const char *text = texts.from_environment;

    if (text == NULL || text[strspn(text, wrapping)] == '\0')
        text = texts.from_file != NULL ? texts.from_file : "";
    text += strspn(text, wrapping);
    if (path[0] == '\0' && text[0] != '\0')
        path = "/dev/null";

    const size_t length = strlen(path);

    CHECK(strncmp(text, path, length) == 0 &&
              text[length + strspn(text + length, wrapping)] == '\0' &&
              (length == 0 || strchr(wrapping, path[length - 1]) == NULL),
          "is wrong about the report");
}

static void check_complaints(const char *said, size_t expected_lines)
{
    size_t lines = 0;
    bool is_printable = true;

    for (const char *at = said; *at != '\0'; at++) {
        lines += *at == '\n';
        is_printable &= *at == '\n' || (*at >= ' ' && *at <= '~');
    }
    CHECK(is_printable && lines == expected_lines, "not %zu printable lines: %s", expected_lines,
          said);
}

void target_run(void)
{
    char *from_file[SETTING_COUNT];
    char *from_environment[SETTING_COUNT];
    struct setting_text texts[SETTING_COUNT];
    struct reading readings[SETTING_COUNT];
    struct settings settings;
    size_t wrong_settings = 0;
    char *said = NULL;
    size_t said_bytes = 0;
    FILE *complaints = open_memstream(&said, &said_bytes);

    REQUIRE(complaints != NULL, "no memory");
    for (enum setting i = 0; i < SETTING_COUNT; i++) {
        texts[i].from_file = from_file[i] = some_text(i);
        texts[i].from_environment = from_environment[i] = some_text(i);
        readings[i] = read_text(i, from_environment[i]);
        if (readings[i].words == 0)
            readings[i] = read_text(i, from_file[i]);
        wrong_settings += i != SETTING_REPORT && readings[i].unknown_words > 0;
    }
    settings_parse(&settings, texts, complaints);
    check_report(settings.report, texts[SETTING_REPORT]);
    /* The settings must outlive the texts. */
    for (enum setting i = 0; i < SETTING_COUNT; i++) {
        free(from_file[i]);
        free(from_environment[i]);
    }
    REQUIRE(fclose(complaints) == 0, "no memory");
    check_meaning(&settings, readings);
    check_complaints(said, wrong_settings);
    free(said);
}
