#include "text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SAFE_IN_SHELL "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_./-"

enum {
    MOST_LISTED = 6,
};

void *or_out_of_memory(void *pointer)
{
    if (pointer == NULL) {
        fprintf(stderr, "%s: out of memory\n", program_invocation_short_name);
        exit(2);
    }
    return pointer;
}

__attribute__((format(printf, 1, 0))) static char *format_list(const char *format,
                                                               va_list arguments)
{
    char *text = NULL;

    return or_out_of_memory(vasprintf(&text, format, arguments) >= 0 ? text : NULL);
}

char *text_format(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

void text_append(char **text, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *more = format_list(format, arguments);
    va_end(arguments);

    const size_t used = strlen(*text);
    const size_t added = strlen(more) + 1;

    *text = or_out_of_memory(realloc(*text, used + added));
    memcpy(*text + used, more, added);
    free(more);
}

char *text_empty(void)
{
    return or_out_of_memory(calloc(1, 1));
}

char *text_printable(const char *text)
{
    char *shown = text_empty();

    for (const unsigned char *next = (const unsigned char *)text; *next != '\0'; next++) {
        const bool starts_c1_control = next[0] == 0xc2 && next[1] >= 0x80 && next[1] < 0xa0;

        if (starts_c1_control)
            text_append(&shown, "\\xc2\\x%02x", *++next);
        else
            text_append(&shown, *next < ' ' || *next == 0x7f ? "\\x%02x" : "%c", *next);
    }
    return shown;
}

bool complain(const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    char *message = format_list(format, arguments);
    va_end(arguments);

    char *shown = text_printable(message);

    fprintf(stderr, "%s: %s.\n", program_invocation_short_name, shown);
    free(shown);
    free(message);
    return false;
}

char *text_read(const char *path, const char **why)
{
    FILE *file = fopen(path, "re");
    char *text = NULL;
    size_t room = 0;

    if (file == NULL) {
        *why = strerror(errno);
        return NULL;
    }
    const ssize_t size = getdelim(&text, &room, '\0', file);

    *why = size < 0 && !feof(file) ? strerror(errno) : NULL;
    if (size > 0 && text[size - 1] == '\0')
        *why = "it has zero bytes in it, as UTF-16 does, and OpenSSL needs ASCII or UTF-8";
    else if (size > 0 && strchr(text, '\r') != NULL && strchr(text, '\n') == NULL)
        *why = "its lines end in a carriage return alone, so OpenSSL takes them for one line";
    fclose(file);
    if (*why == NULL && size > 0)
        return text;
    free(text);
    return *why == NULL ? text_empty() : NULL;
}

size_t line_length(const char *line)
{
    const size_t length = strcspn(line, "\n");

    return length + (line[length] == '\n');
}

bool lines_have(const char *lines, const char *line)
{
    const size_t length = line_length(line);

    for (; *lines != '\0'; lines += line_length(lines))
        if (strncmp(lines, line, length) == 0)
            return true;
    return false;
}

char *lines_without(const char *lines, const char *unwanted)
{
    char *rest = text_empty();

    for (; *lines != '\0'; lines += line_length(lines))
        if (!lines_have(unwanted, lines) && !lines_have(rest, lines))
            text_append(&rest, "%.*s", (int)line_length(lines), lines);
    return rest;
}

char *lines_listed(const char *lines)
{
    char *list = text_empty();
    size_t count = 0;

    for (; *lines != '\0'; lines += line_length(lines))
        if (count++ < MOST_LISTED)
            text_append(&list, "%s%.*s", count > 1 ? "; " : "", (int)strcspn(lines, "\n"), lines);
    if (count > MOST_LISTED)
        text_append(&list, "; and %zu more", count - MOST_LISTED);
    return list;
}

char *shell_word(const char *text)
{
    const char *quote = text[strspn(text, SAFE_IN_SHELL)] == '\0' ? "" : "'";
    char *word = text_format("%s%s", quote, text[0] == '-' ? "./" : "");

    for (; *text != '\0'; text++)
        text_append(&word, *text == '\'' ? "'\\%c'" : "%c", *text);
    text_append(&word, "%s", quote);
    return word;
}
