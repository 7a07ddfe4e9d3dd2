#include "attributes.h"

#include <string.h>
#include <sys/xattr.h>
#include <unistd.h>

#define ACCESS_LIST "system.posix_acl_access"

enum {
    MOST_ATTRIBUTE_BYTES = 65536, /* Linux's limit, on a value and on the list of names */
};

/* Access lists and security labels are among these. */
static bool copy_attributes(const char *path, int copy)
{
    static char names[MOST_ATTRIBUTE_BYTES];
    static char value[MOST_ATTRIBUTE_BYTES];
    const ssize_t size = listxattr(path, names, sizeof names);

    (void)fremovexattr(copy, ACCESS_LIST); /* which a new file may have from its folder */
    for (const char *name = names; name - names < size; name += strlen(name) + 1) {
        const ssize_t length = getxattr(path, name, value, sizeof value);

        /* These two vouch for the old contents. */
        if (strcmp(name, "security.ima") == 0 || strcmp(name, "security.evm") == 0)
            continue;
        if (length < 0 || fsetxattr(copy, name, value, (size_t)length, 0) != 0)
            return false;
    }
    return true;
}

bool copy_owner_and_permissions(const char *path, const struct stat *status, int copy)
{
    return fchown(copy, status->st_uid, status->st_gid) == 0 && copy_attributes(path, copy) &&
           fchmod(copy, status->st_mode & ~(mode_t)S_IFMT) == 0;
}
