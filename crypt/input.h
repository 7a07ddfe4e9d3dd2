/* A file to read secrets from. Whatever here returns false has said why. */
#ifndef SLICED_CRYPT_INPUT_H
#define SLICED_CRYPT_INPUT_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/stat.h>

struct input {
    const char *name;
    FILE *file; /* unbuffered, so that it keeps no copy */
    struct stat status;
    uint64_t expected_bytes; /* 0 if that is unknown */
    bool has_ended;
};

/* "-" is standard input. It is to be closed either way. */
bool input_open(struct input *input, const char *path);
void input_close(struct input *input);

/* Fills the room unless the input ends, and notes whether anything is left. */
bool input_read(struct input *input, uint8_t *bytes, size_t room, size_t *size);

/* Whatever the names, links and device nodes that lead to the two. */
bool is_same_file(const struct stat *left, const struct stat *right);

#endif
