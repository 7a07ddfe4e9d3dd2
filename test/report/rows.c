#include "report/rows.h"

#include <inttypes.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/check.h"

static char path[] = "/tmp/sliced-report-XXXXXX";

static void remove_report(void)
{
    unlink(path);
}

/* Under `required`, no name is left to OpenSSL. */
struct private_library load_module(const char *module)
{
    OSSL_LIB_CTX *context = OSSL_LIB_CTX_new();
    char *full_path = realpath(module, NULL);

    REQUIRE(full_path != NULL, "there is no %s", module);
    setenv("SLICED_CONSTANT_TIME", "required", 1);

    const struct private_library library = {context, {OSSL_PROVIDER_load(context, full_path)}};

    free(full_path);
    REQUIRE(library.providers[0] != NULL, "%s does not load", module);
    return library;
}

struct private_library load_module_with_report(const char *module)
{
    REQUIRE(close(mkstemp(path)) == 0 && atexit(remove_report) == 0, "cannot make %s", path);
    setenv("SLICED_REPORT", path, 1);

    const struct private_library library = load_module(module);

    unsetenv("SLICED_REPORT");
    return library;
}

const char *report_path(void)
{
    return path;
}

struct sums sums_of(const char *algorithm, const char *action)
{
    FILE *file = fopen(path, "re");
    struct sums sums = {0};
    char *line = NULL;
    size_t room = 0;

    REQUIRE(file != NULL, "cannot read %s", path);
    while (getline(&line, &room, file) > 0) {
        struct sums row = {0};
        char name[64];
        char deed[64];

        /* NOLINTNEXTLINE(cert-err34-c): a count that overflowed would fail the test. */
        if (sscanf(line, "%*s %63s %63s %63s %*u %" SCNu64 " %" SCNu64 " %" SCNu64, name,
                   row.kernel, deed, &row.calls, &row.messages, &row.bytes) == 6 &&
            strcmp(name, algorithm) == 0 && (action == NULL || strcmp(deed, action) == 0)) {
            row.calls += sums.calls;
            row.messages += sums.messages;
            row.bytes += sums.bytes;
            sums = row;
        }
    }
    free(line);
    fclose(file);
    return sums;
}
