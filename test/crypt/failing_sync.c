/* Preloaded. The first fsync fails and later ones succeed, as Linux reports a lost write once. */
#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

int fsync(int fd)
{
    static atomic_flag has_failed = ATOMIC_FLAG_INIT;

    (void)fd;
    if (atomic_flag_test_and_set(&has_failed))
        return 0;
    errno = EIO;
    return -1;
}
