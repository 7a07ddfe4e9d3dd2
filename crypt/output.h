/* Where the result goes. Whatever here returns false has said why. There is one in a process. */
#ifndef SLICED_CRYPT_OUTPUT_H
#define SLICED_CRYPT_OUTPUT_H

#include "input.h"

struct output {
    const char *name;
    int descriptor;
    bool is_ours_to_sync; /* a partial file or a disk */
    char *path;           /* that a partial file is to take; NULL for a stream or a device */
};

/* "-" is standard output. Refuses to write over either of the others. To be closed either way. */
bool output_open(struct output *output, const char *name, const struct input *input,
                 const struct input *key_file);
bool output_write(const struct output *output, const uint8_t *bytes, size_t size);

/* Waits until what has been written is on the disk, if the output is a named file or a disk. */
bool output_sync(const struct output *output);

/* A file appears only now, all at once. */
bool output_finish(struct output *output);

/* Removes a file that was not finished, as a signal that ends the program does. */
void output_close(struct output *output);

#endif
