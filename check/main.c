/* sliced-check: shows whether programs get the provider, and if they do not, why. */
#include <locale.h>
#include <stdio.h>
#include <string.h>

#include "common/text.h"
#include "diagnosis.h"
#include "print.h"
#include "run.h"
#include "speed.h"
#include "startup.h"
#include "survey.h"

enum status {
    IN_USE = 0,
    HAS_PROBLEMS = 1,
    COULD_NOT_CHECK = 2,
};

static const char usage[] =
    "usage: sliced-check [--speed] [--json]\n"
    "       sliced-check --run PROGRAM [ARG...]\n"
    "\n"
    "Shows whether OpenSSL uses the sliced provider under the configuration in force\n"
    "(OPENSSL_CONF, or the system's openssl.cnf), and runs known answers on it. Exits\n"
    "with 0 if all is well; otherwise says what to change, and exits with 1.\n"
    "\n"
    "  --speed   also time each algorithm against OpenSSL's own code, even if\n"
    "            sliced is not switched on yet\n"
    "  --json    print one JSON object, which sliced-check(1) describes\n"
    "  --run     run a program with sliced, even if it is not switched on yet; then show\n"
    "            on standard error what it used, and the time that this saved\n"
    "  --help    print this\n";

static enum status check(bool with_speeds, bool as_json)
{
    static struct report report;

    start_openssl(&report);
    /* First, since fetching every algorithm can drop what OpenSSL has cached about who serves. */
    survey_families(&report);
    diagnose(&report);
    report_known_answers(&report, NULL);
    if (with_speeds)
        measure_speeds(&report);
    if (as_json) {
        setlocale(LC_CTYPE, "C.UTF-8");
        print_json(&report);
    } else {
        print_text(&report);
    }
    const enum status status = report.problems == NULL ? IN_USE : HAS_PROBLEMS;

    report_free(&report);
    if (fflush(stdout) != 0) {
        perror("sliced-check: standard output");
        return COULD_NOT_CHECK;
    }
    return status;
}

int main(int argc, char **argv)
{
    bool with_speeds = false;
    bool as_json = false;

    if (argc > 1 && strcmp(argv[1], "--run") == 0)
        return run_with_sliced(argv + 2 + (argc > 2 && strcmp(argv[2], "--") == 0));
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "--speed") == 0) {
            with_speeds = true;
        } else if (strcmp(argv[i], "--json") == 0) {
            as_json = true;
        } else if (strcmp(argv[i], "--help") == 0 || strcmp(argv[i], "-h") == 0) {
            fputs(usage, stdout);
            return 0;
        } else if (strcmp(argv[i], "--run") == 0) {
            complain("--run goes first, and with no other option");
            return COULD_NOT_CHECK;
        } else {
            fprintf(stderr, "sliced-check: unknown argument \"%s\"\n%s", argv[i], usage);
            return COULD_NOT_CHECK;
        }
    }
    return (int)check(with_speeds, as_json);
}
