#include "diagnosis.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/configuration.h"
#include "common/module.h"
#include "common/text.h"
#include "installed_paths.h"
#include "overrides.h"

#define SWITCH_ON "Run \"sliced-switch on %s\""

struct subject {
    CONF *file;
    struct setup setup;
    char *argument; /* the file's path, for a command */
};

static bool is_one_of(const char *word, const char *const *choices)
{
    for (; *choices != NULL; choices++)
        if (strcmp(word, *choices) == 0)
            return true;
    return false;
}

/* OpenSSL gives a provider no way to list its section, so only we can notice a misspelt key. */
static void check_keys(struct report *report, const struct subject *subject)
{
    static const char *const keys[] = {"module",  "activate", "identity", "soft_load",
                                       "disable", "decline",  "kernels",  "constant-time",
                                       "tuning",  "report",   NULL};
    const STACK_OF(CONF_VALUE) *lines =
        configuration_section(subject->file, subject->setup.section);

    for (int i = 0; i < sk_CONF_VALUE_num(lines); i++) {
        const char *key = sk_CONF_VALUE_value(lines, i)->name;

        if (!is_one_of(key, keys))
            report_problem(report, BAD_SETTING,
                           "[%s]: unknown key \"%s\" is ignored; the choices are module, activate, "
                           "disable, decline, kernels, constant-time, tuning, report.",
                           subject->setup.section, key);
    }
}

/* OpenSSL stops there in silence, and whatever policy comes later is lost. */
static void check_sections(struct report *report, const struct subject *subject)
{
    const char *init = subject->setup.init_section;
    const STACK_OF(CONF_VALUE) *lines = configuration_section(subject->file, init);

    if (init != NULL && lines == NULL)
        report_problem(report, BAD_CONFIGURATION,
                       "openssl_conf names [%s], and there is no such section.", init);
    for (int i = 0; i < sk_CONF_VALUE_num(lines); i++) {
        const CONF_VALUE *line = sk_CONF_VALUE_value(lines, i);

        if (configuration_section(subject->file, line->value) == NULL)
            report_problem(report, BAD_CONFIGURATION,
                           "\"%s\" in [%s] names [%s], and there is no such section. OpenSSL "
                           "applies nothing from that line on.",
                           line->name, init, line->value);
    }
}

static void explain_no_entry(struct report *report, const struct subject *subject)
{
    char *module = module_path();

    report_problem(report, NOT_ACTIVATED, "%s does not load sliced. " SWITCH_ON ".",
                   report->configuration_path, subject->argument);
    if (access(module, R_OK) != 0)
        report_problem(report, MODULE_NOT_FOUND, "There is no %s. Install sliced again.", module);
    free(module);
}

/* Where OpenSSL looks for the module. */
static void locate_module(char path[PATH_MAX], const struct subject *subject)
{
    const char *module = configuration_value(subject->file, subject->setup.section, "module");
    const char *identity = configuration_value(subject->file, subject->setup.section, "identity");
    const char *folder = getenv("OPENSSL_MODULES");

    if (folder == NULL)
        folder = OPENSSL_info(OPENSSL_INFO_MODULES_DIR);
    if (module == NULL)
        snprintf(path, PATH_MAX, "%s/%s.so", folder,
                 identity != NULL ? identity : subject->setup.entry);
    else if (module[0] != '/')
        snprintf(path, PATH_MAX, "%s/%s", folder, module);
    else
        snprintf(path, PATH_MAX, "%s", module);
}

/* False, having reported why, unless the entry leads to a provider module. */
static bool check_module(struct report *report, const struct subject *subject)
{
    char path[PATH_MAX];

    locate_module(path, subject);
    void *module = dlopen(path, RTLD_NOW);
    const bool loads = module != NULL && dlsym(module, "OSSL_provider_init") != NULL;

    if (!loads)
        report_problem(report, MODULE_NOT_FOUND,
                       "OpenSSL cannot load %s. In [%s], set \"module\" to the full path of "
                       "sliced.so, which installs as %s.",
                       dlerror(), subject->setup.section, MODULE_PATH);
    if (module != NULL)
        dlclose(module);
    return loads;
}

static void explain_absence(struct report *report, const struct subject *subject)
{
    const struct setup *setup = &subject->setup;

    if (!setup->activates_sliced)
        report_problem(report, NOT_ACTIVATED,
                       "sliced is listed, but there is no \"activate = 1\" in [%s]. " SWITCH_ON ".",
                       setup->section, subject->argument);
    if (check_module(report, subject) && setup->activates_sliced)
        report_problem(report, BAD_CONFIGURATION,
                       "OpenSSL did not start sliced. Check that \"module\" in [%s] is sliced.so, "
                       "and that every section that [%s] and [%s] name exists.",
                       setup->section, setup->init_section, setup->providers_section);
}

/* Any edit that brought sliced in would undo what such a file is for. False if it is not one. */
static bool explain_exclusion(struct report *report, const struct subject *subject)
{
    const bool is_fips =
        subject->setup.is_fips || EVP_default_properties_is_fips_enabled(NULL) == 1;
    const char *purpose = is_fips ? "is set up for FIPS, and sliced is not validated"
                                  : "chooses its providers, and the default one is not among them";
    const char *path = report->configuration_path;

    if (!is_fips && !subject->setup.leaves_out_default)
        return false;
    if (report->sliced == NULL) {
        report_problem(report, NOT_ACTIVATED, "%s %s. Leave sliced off.", path, purpose);
        return true;
    }
    const struct contest contest = contest_hold(report->sliced);

    if (contest.lost == contest.offered)
        report_problem(report, NO_PREFERENCE, "%s %s, so it serves nothing. Leave it so.", path,
                       purpose);
    else
        report_problem(report, is_fips ? WEAKENED_POLICY : NO_DEFAULT_PROVIDER,
                       "%s %s. Yet sliced serves there. Run \"sliced-switch off %s\".", path,
                       purpose, subject->argument);
    return true;
}

static void check_preference(struct report *report, const struct subject *subject)
{
    const struct setup *setup = &subject->setup;
    const struct contest contest = contest_hold(report->sliced);

    if (contest.offered == 0)
        report_problem(report, BAD_SETTING,
                       "decline: nothing is left for sliced to serve, of what it runs faster than "
                       "OpenSSL here. Take something off the list.");
    else if (setup->properties == NULL)
        report_problem(report, NO_PREFERENCE,
                       "No default_properties has ?provider=sliced, so the order of loading "
                       "decides who serves. " SWITCH_ON ".",
                       subject->argument);
    else if (!setup->prefers_sliced)
        report_problem(report, NO_PREFERENCE,
                       "The properties \"%s\" do not prefer sliced. " SWITCH_ON
                       ", which keeps them.",
                       setup->properties, subject->argument);
    else if (!contest_is_won(&contest))
        report_problem(report, NO_PREFERENCE,
                       "The rest of the properties \"%s\" outweighs their preference for sliced.",
                       setup->properties);
}

/* No TLS, key or salt can do without a random generator, and we have none. */
static void check_the_rest_of_openssl(struct report *report, const struct setup *setup)
{
    EVP_RAND *generator = EVP_RAND_fetch(NULL, "CTR-DRBG", NULL);

    if (generator == NULL && OSSL_PROVIDER_available(NULL, "default") != 1)
        report_problem(
            report, NO_DEFAULT_PROVIDER,
            "The default provider is not active, so programs have no random numbers and "
            "no public keys. Put \"default = default_sect\" in [%s], and \"activate = 1\" "
            "in [default_sect].",
            setup->providers_section);
    else if (generator == NULL && setup->prefers_sliced)
        report_problem(
            report, STRICT_PREFERENCE,
            "The properties \"%s\" hide the default provider, so programs have no random "
            "numbers and no public keys. Start the clause that names sliced with the \"?\" that "
            "makes it optional.",
            setup->properties);
    EVP_RAND_free(generator);
}

static void diagnose_setup(struct report *report, const struct subject *subject)
{
    check_sections(report, subject);
    if (subject->setup.section != NULL)
        check_keys(report, subject);
    if (explain_exclusion(report, subject))
        return;
    if (report->sliced != NULL) {
        check_preference(report, subject);
        check_the_rest_of_openssl(report, &subject->setup);
    } else if (subject->setup.section != NULL) {
        explain_absence(report, subject);
    } else {
        explain_no_entry(report, subject);
    }
}

static void diagnose_text(struct report *report, const char *text)
{
    char *why = NULL;
    CONF *file = configuration_parse(text, strlen(text), &why);

    if (file == NULL) {
        report_problem(report, BAD_CONFIGURATION,
                       "OpenSSL ignores all of %s, because of %s. Correct that line.",
                       report->configuration_path, why);
        free(why);
        return;
    }
    struct subject subject = {file,
                              setup_read(file, configuration_init_section(file, MOST_PROGRAMS)),
                              shell_word(report->configuration_path)};
    struct setup node = setup_read(file, configuration_init_section(file, NODE));

    report->covers_node = report->sliced != NULL && node.activates_sliced;
    if (subject.setup.activates_sliced || node.activates_sliced)
        report_overrides(report, text, file);
    diagnose_setup(report, &subject);
    setup_free(&node);
    setup_free(&subject.setup);
    free(subject.argument);
    NCONF_free(file);
}

void diagnose(struct report *report)
{
    const char *why = NULL;

    report->configuration_path = or_out_of_memory(CONF_get1_default_config_file());
    const char *path = report->configuration_path;
    char *text = text_read(path, &why);

    if (path[0] == '\0')
        report_problem(report, BAD_CONFIGURATION,
                       "OPENSSL_CONF is empty, so OpenSSL reads no configuration. Unset it.");
    else if (text == NULL)
        report_problem(report, BAD_CONFIGURATION,
                       "Cannot read %s: %s. Correct that, or point OPENSSL_CONF at another file, "
                       "such as %s.",
                       path, why, TRIAL_PATH);
    else
        diagnose_text(report, text);
    free(text);
}
