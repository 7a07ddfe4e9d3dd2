#include "input.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "common/text.h"

static bool cannot_read(const struct input *input)
{
    return complain("cannot read %s: %s", input->name, strerror(errno));
}

/* Standard input may have been moved past a header. */
static uint64_t bytes_left(int descriptor)
{
    const off_t start = lseek(descriptor, 0, SEEK_CUR);
    const off_t end = lseek(descriptor, 0, SEEK_END);

    lseek(descriptor, start, SEEK_SET);
    return end > start ? (uint64_t)(end - start) : 0;
}

bool input_open(struct input *input, const char *path)
{
    const bool is_standard = strcmp(path, "-") == 0;

    *input = (struct input){.name = is_standard ? "standard input" : path,
                            .file = is_standard ? stdin : fopen(path, "re")};
    if (input->file == NULL || fstat(fileno(input->file), &input->status) != 0)
        return cannot_read(input);
    setvbuf(input->file, NULL, _IONBF, 0);
    if (S_ISREG(input->status.st_mode) || S_ISBLK(input->status.st_mode))
        input->expected_bytes = bytes_left(fileno(input->file));
    return true;
}

void input_close(struct input *input)
{
    if (input->file != NULL && input->file != stdin)
        fclose(input->file);
}

bool input_read(struct input *input, uint8_t *bytes, size_t room, size_t *size)
{
    *size = fread(bytes, 1, room, input->file);
    input->has_ended = *size < room || ungetc(getc(input->file), input->file) == EOF;
    return !ferror(input->file) || cannot_read(input);
}

bool is_same_file(const struct stat *left, const struct stat *right)
{
    if (S_ISBLK(left->st_mode) && S_ISBLK(right->st_mode))
        return left->st_rdev == right->st_rdev;
    return left->st_dev == right->st_dev && left->st_ino == right->st_ino;
}
