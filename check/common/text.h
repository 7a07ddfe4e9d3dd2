/* Text on the heap. The caller frees whatever these return. */
#ifndef SLICED_CHECK_TEXT_H
#define SLICED_CHECK_TEXT_H

#include <stdbool.h>
#include <stddef.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define WHITE_SPACE " \t\r\n\v\f"

/* Ends the program, with a message, if the pointer is NULL. */
void *or_out_of_memory(void *pointer);

__attribute__((format(printf, 1, 2))) char *text_format(const char *format, ...);
__attribute__((format(printf, 2, 3))) void text_append(char **text, const char *format, ...);
char *text_empty(void);

/* With escapes for what a terminal would act on. */
char *text_printable(const char *text);

/* One printable sentence on standard error, after the program's name. Returns false. */
__attribute__((format(printf, 1, 2))) bool complain(const char *format, ...);

/* NULL if it is unreadable, or not text as OpenSSL takes it. Then *why says so, and is not to be
 * freed. */
char *text_read(const char *path, const char **why);

/* With its line end, if it has one. */
size_t line_length(const char *line);

/* These take a text as a set of lines, each with its line end. */
bool lines_have(const char *lines, const char *line);
char *lines_without(const char *lines, const char *unwanted);

/* The first few lines, as a list in a sentence. */
char *lines_listed(const char *lines);

/* As one word of a shell command. */
char *shell_word(const char *text);

#endif
