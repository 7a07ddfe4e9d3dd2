#include "startup.h"

#include <openssl/core_names.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/module.h"
#include "common/text.h"

#define COMPLAINT_PREFIX "sliced: "
#define FEATURES_PREFIX "features: "
#define TUNING_PREFIX "tuning: "

/* The provider can report a bad setting only on standard error. */
static void sort_messages(struct report *report, FILE *messages)
{
    char *line = NULL;
    size_t room = 0;

    while (getline(&line, &room, messages) > 0) {
        line[strcspn(line, "\n")] = '\0';
        if (strncmp(line, COMPLAINT_PREFIX, strlen(COMPLAINT_PREFIX)) == 0)
            report_problem(report, BAD_SETTING, "%s.", line + strlen(COMPLAINT_PREFIX));
        else
            fprintf(stderr, "%s\n", line);
    }
    free(line);
}

static void load_configuration(struct report *report)
{
    const int terminal = dup(STDERR_FILENO);
    const int capture = memfd_create("stderr", MFD_CLOEXEC);
    FILE *messages = or_out_of_memory(capture >= 0 ? fdopen(capture, "r") : NULL);

    dup2(capture, STDERR_FILENO);
    OPENSSL_init_crypto(OPENSSL_INIT_LOAD_CONFIG, NULL);
    dup2(terminal, STDERR_FILENO);
    close(terminal);
    rewind(messages);
    sort_messages(report, messages);
    fclose(messages);
}

static void note_features(struct report *report, const char *buildinfo)
{
    const char *word = buildinfo != NULL ? strstr(buildinfo, FEATURES_PREFIX) : NULL;

    if (word == NULL)
        return;
    word += strlen(FEATURES_PREFIX);
    while (*word != '\0' && *word != ';' && report->feature_count < MAX_FEATURES) {
        const size_t length = strcspn(word, " ;");

        if (strncmp(word, "none", length) != 0)
            snprintf(report->features[report->feature_count++], MAX_NAME_BYTES, "%.*s", (int)length,
                     word);
        word += length + strspn(word + length, " ");
    }
}

void start_openssl(struct report *report)
{
    load_configuration(report);
    start_random_generator();
    report->sliced = module_find(NULL);
    if (report->sliced == NULL)
        return;
    report->version = provider_text(report->sliced, OSSL_PROV_PARAM_VERSION);

    const char *buildinfo = provider_text(report->sliced, OSSL_PROV_PARAM_BUILDINFO);
    const char *tuning = buildinfo != NULL ? strstr(buildinfo, TUNING_PREFIX) : NULL;

    note_features(report, buildinfo);
    report->tuning = tuning != NULL ? tuning + strlen(TUNING_PREFIX) : "none";
}
