#ifndef SLICED_CHECK_ATTRIBUTES_H
#define SLICED_CHECK_ATTRIBUTES_H

#include <stdbool.h>
#include <sys/stat.h>

/* From a file to its replacement: owner, mode and extended attributes. Sets errno if it fails. */
bool copy_owner_and_permissions(const char *path, const struct stat *status, int copy);

#endif
