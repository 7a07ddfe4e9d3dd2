#include "openssl/host/settings.h"

#include <string.h>

#include "core/bytes.h"
#include "core/text.h"
#include "primitives/block/cipher.h"
#include "primitives/hash/digest.h"

#define WRAPPING " \t\r\n\v\f\"'"
#define SEPARATORS WRAPPING ",:"

enum {
    MAX_SHOWN_CHARACTERS = 60,
};

const struct setting_name setting_names[SETTING_COUNT] = {
    [SETTING_DISABLE] = {"disable", "SLICED_DISABLE"},
    [SETTING_DECLINE] = {"decline", "SLICED_DECLINE"},
    [SETTING_KERNELS] = {"kernels", "SLICED_KERNELS"},
    [SETTING_CONSTANT_TIME] = {"constant-time", "SLICED_CONSTANT_TIME"},
    [SETTING_TUNING] = {"tuning", "SLICED_TUNING"},
    [SETTING_REPORT] = {"report", "SLICED_REPORT"},
};

/* Empty at the end of the text. */
static struct word first_word(const char *text)
{
    text += strspn(text, SEPARATORS);
    return (struct word){text, strcspn(text, SEPARATORS)};
}

static struct word next_word(struct word word)
{
    return first_word(word.start + word.length);
}

/* A word that a setting accepts, and what it stands for. */
struct choice {
    const char *name; /* NULL after the last */
    cpu_features features;
    uint32_t families;
    uint32_t homes;
    const struct kernel_traits *kernel;
    enum constant_time constant_time;
    const struct profile *profile;
};

static struct choice feature_choice(size_t index)
{
    if (index < CPU_FEATURE_COUNT)
        return (struct choice){cpu_feature_name(index), .features = (cpu_features)1 << index};
    return (struct choice){index == CPU_FEATURE_COUNT ? "all" : NULL, .features = CPU_ALL};
}

static struct choice family_choice(size_t index)
{
    static const struct choice groups[] = {
        {"legacy", .homes = 1 << IN_LEGACY_PROVIDER},
        {"extra", .homes = 1 << NOT_IN_OPENSSL},
        {"all", .homes = UINT32_MAX},
        {0},
    };

    if (index < FAMILY_COUNT)
        return (struct choice){family_names[index], .families = UINT32_C(1) << index};
    return groups[index - FAMILY_COUNT];
}

/* A fused mode has no name of its own here, since it goes with its block kernel. */
static bool is_fused(enum kernel_kind kind)
{
    return kind == KERNEL_CCM || kind == KERNEL_GCM || kind == KERNEL_GCM_SIV ||
           kind == KERNEL_OCB || kind == KERNEL_XTS;
}

const struct kernel_traits *nameable_kernel(size_t index)
{
    for (const struct kernel_traits *const *next = generated_kernels; *next != NULL; next++)
        if (!is_fused((*next)->kind) && index-- == 0)
            return *next;
    for (const struct cipher *const *cipher = all_ciphers; *cipher != NULL; cipher++)
        if (index-- == 0)
            return &(*cipher)->reference->traits;
    for (const struct digest *const *digest = all_digests; *digest != NULL; digest++)
        if (index-- == 0)
            return &(*digest)->reference->traits;
    for (const struct kernel_traits *const *next = lone_references; *next != NULL; next++)
        if (index-- == 0)
            return *next;
    return NULL;
}

static struct choice kernel_choice(size_t index)
{
    const struct kernel_traits *kernel = nameable_kernel(index);

    return (struct choice){kernel != NULL ? kernel->name : NULL, .kernel = kernel};
}

static struct choice timing_choice(size_t index)
{
    const enum constant_time value = CONSTANT_TIME_PREFERRED + (int)index;

    return (struct choice){value <= CONSTANT_TIME_REQUIRED ? constant_time_name(value) : NULL,
                           .constant_time = value};
}

static struct choice profile_choice(size_t index)
{
    return (struct choice){all_profiles[index].name, .profile = &all_profiles[index]};
}

/* Each counts from 0 up to the first choice without a name. */
static struct choice (*const choice_at[SETTING_REPORT])(size_t index) = {
    [SETTING_DISABLE] = feature_choice, [SETTING_DECLINE] = family_choice,
    [SETTING_KERNELS] = kernel_choice,  [SETTING_CONSTANT_TIME] = timing_choice,
    [SETTING_TUNING] = profile_choice,
};

static void name_kernel(struct settings *settings, const struct kernel_traits *kernel)
{
    const struct kernel_policy so_far = {.named = settings->named,
                                         .named_count = settings->named_count};

    if (!kernel_is_named(kernel, &so_far) && settings->named_count < MAX_NAMED_KERNELS)
        settings->named[settings->named_count++] = kernel;
}

/* Returns whether the word is known. */
static bool apply_word(struct settings *settings, enum setting setting, struct word word)
{
    struct choice choice = choice_at[setting](0);

    for (size_t i = 1; choice.name != NULL && !words_match(word, word_of(choice.name)); i++)
        choice = choice_at[setting](i);
    if (choice.name == NULL)
        return false;
    settings->disabled |= choice.features;
    settings->declined_families |= choice.families;
    settings->declined_homes |= choice.homes;
    if (setting == SETTING_CONSTANT_TIME && choice.constant_time > settings->constant_time)
        settings->constant_time = choice.constant_time;
    if (choice.profile != NULL)
        settings->profile = choice.profile;
    if (choice.kernel != NULL)
        name_kernel(settings, choice.kernel);
    return true;
}

static void print_choices(FILE *out, enum setting setting)
{
    for (size_t i = 0; choice_at[setting](i).name != NULL; i++)
        (void)fprintf(out, "%s%s", i > 0 ? ", " : "", choice_at[setting](i).name);
}

/* Shows no more than a line's worth, and nothing that a terminal would act on. */
static void print_word(FILE *out, struct word word)
{
    for (size_t i = 0; i < word.length && i < MAX_SHOWN_CHARACTERS; i++) {
        const unsigned char byte = (unsigned char)word.start[i];

        (void)fprintf(out, byte >= ' ' && byte <= '~' ? "%c" : "\\x%02x", byte);
    }
    if (word.length > MAX_SHOWN_CHARACTERS)
        (void)fputs("...", out);
}

struct unknown_words {
    struct word first;
    size_t count;
};

static void complain(FILE *out, enum setting setting, const char *source,
                     struct unknown_words unknown)
{
    flockfile(out);
    (void)fprintf(out, "sliced: %s: unknown value \"", source);
    print_word(out, unknown.first);
    if (unknown.count > 1)
        (void)fprintf(out, "\" and %zu more are ", unknown.count - 1);
    else
        (void)fputs("\" is ", out);
    (void)fputs(setting == SETTING_CONSTANT_TIME ? "taken as required" : "ignored", out);
    /* The list of kernels is long, and of use only against a single slip. */
    if (unknown.count == 1 || setting != SETTING_KERNELS) {
        (void)fputs("; the choices are ", out);
        print_choices(out, setting);
    }
    (void)fputc('\n', out);
    funlockfile(out);
}

static bool has_words(const char *text)
{
    return text != NULL && first_word(text).length > 0;
}

void settings_refuse_report(FILE *complaints, const char *path, const char *why)
{
    flockfile(complaints);
    (void)fputs("sliced: report: nothing is written to \"", complaints);
    print_word(complaints, word_of(path));
    (void)fprintf(complaints, "\": %s\n", why);
    funlockfile(complaints);
}

/* A path may have spaces, commas and quotes within it. */
static struct word unwrapped(const char *text)
{
    struct word path = word_of(text != NULL ? text + strspn(text, WRAPPING) : "");

    while (path.length > 0 && strchr(WRAPPING, path.start[path.length - 1]) != NULL)
        path.length--;
    return path;
}

static void read_report(struct settings *settings, struct setting_text text, FILE *complaints)
{
    struct word path = unwrapped(text.from_environment);

    if (path.length == 0)
        path = unwrapped(text.from_file);
    if (path.length >= sizeof settings->report)
        settings_refuse_report(complaints, path.start, "the name is too long");
    else
        memcpy(settings->report, path.start, path.length);
    /* So that one program can do without a report that the file asks for. */
    if (strcmp(settings->report, "/dev/null") == 0)
        settings->report[0] = '\0';
}

void settings_parse(struct settings *settings, const struct setting_text texts[SETTING_COUNT],
                    FILE *complaints)
{
    *settings = (struct settings){0};
    read_report(settings, texts[SETTING_REPORT], complaints);
    for (enum setting setting = 0; setting < SETTING_REPORT; setting++) {
        const struct setting_name *name = &setting_names[setting];
        const bool overridden = has_words(texts[setting].from_environment);
        const char *text = overridden ? texts[setting].from_environment : texts[setting].from_file;
        struct unknown_words unknown = {0};

        if (!has_words(text))
            continue;
        /* The strictest word wins, so the words start from the loosest value. */
        if (setting == SETTING_CONSTANT_TIME)
            settings->constant_time = CONSTANT_TIME_PREFERRED;
        for (struct word word = first_word(text); word.length > 0; word = next_word(word))
            if (!apply_word(settings, setting, word) && unknown.count++ == 0)
                unknown.first = word;
        if (unknown.count == 0)
            continue;
        complain(complaints, setting, overridden ? name->variable : name->key, unknown);
        /* Whoever mistypes this setting must not end up with less than they meant. */
        if (setting == SETTING_CONSTANT_TIME)
            settings->constant_time = CONSTANT_TIME_REQUIRED;
    }
}
