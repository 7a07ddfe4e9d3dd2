#include <stdio.h>
#include <string.h>
#include <wchar.h>

#include "print.h"

enum {
    LAST_CODE_POINT = 0x10ffff,
};

/* A path may hold any bytes, and JSON only Unicode. Returns how many bytes it took. */
static size_t print_character(const char *text)
{
    mbstate_t state = {0};
    wchar_t character = 0;
    const size_t length = mbrtowc(&character, text, strlen(text), &state);

    if (length > strlen(text) || character > LAST_CODE_POINT) {
        fputs("\\ufffd", stdout);
        return 1;
    }
    if (character == '"' || character == '\\')
        printf("\\%c", *text);
    else if (character < ' ')
        printf("\\u%04x", (unsigned)character);
    else
        fwrite(text, 1, length, stdout);
    return length;
}

static void print_string(const char *before, const char *text)
{
    fputs(before, stdout);
    if (text == NULL) {
        fputs("null", stdout);
        return;
    }
    putchar('"');
    while (*text != '\0')
        text += print_character(text);
    putchar('"');
}

static void print_rate(const char *before, double mb_per_s)
{
    if (mb_per_s > 0)
        printf("%s%.2f", before, mb_per_s);
    else
        printf("%snull", before);
}

static void print_row(const struct row *row)
{
    const bool has_kernel = row->kernel.name[0] != '\0';
    const char *constant_time = row->kernel.constant_time ? "true" : "false";

    print_string("\n    {\"family\": ", row->family);
    print_string(", \"name\": ", row->name);
    print_string(", \"provider\": ", row->provider);
    print_string(", \"kernel\": ", has_kernel ? row->kernel.name : NULL);
    printf(", \"constant_time\": %s", has_kernel ? constant_time : "null");
    print_string(", \"timed_kernel\": ",
                 row->timed_kernel.name[0] != '\0' ? row->timed_kernel.name : NULL);
    print_rate(", \"mb_per_s\": ", row->mb_per_s);
    print_rate(", \"openssl_mb_per_s\": ", row->openssl_mb_per_s);
    putchar('}');
}

void print_json(const struct report *report)
{
    printf("{\n  \"ok\": %s", report->problems == NULL ? "true" : "false");
    print_string(",\n  \"openssl\": ", OpenSSL_version(OPENSSL_VERSION_STRING));
    print_string(",\n  \"configuration\": ", report->configuration_path);
    print_string(",\n  \"sliced\": ", report->version);
    printf(",\n  \"node\": %s", report->covers_node ? "true" : "false");
    fputs(",\n  \"features\": [", stdout);
    for (size_t i = 0; i < report->feature_count; i++)
        print_string(i > 0 ? ", " : "", report->features[i]);
    print_string("],\n  \"tuning\": ", report->tuning);
    printf(",\n  \"known_answers\": %zu,\n  \"algorithms\": [", report->right_answers);
    for (size_t i = 0; i < report->row_count; i++) {
        fputs(i > 0 ? "," : "", stdout);
        print_row(&report->rows[i]);
    }
    fputs("\n  ],\n  \"problems\": [", stdout);
    for (const struct problem *problem = report->problems; problem != NULL;
         problem = problem->next) {
        print_string("\n    {\"code\": ", problem_code(problem->kind));
        print_string(", \"message\": ", problem->message);
        fputs(problem->next != NULL ? "}," : "}\n  ", stdout);
    }
    puts("]\n}");
}
