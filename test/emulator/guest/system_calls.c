/* The Linux system calls that static glibc, libcrypto and the tests make. There are no files. */
#include <asm/errno.h>
#include <asm/prctl.h>
#include <asm/signal.h>
#include <asm/unistd.h>
#include <linux/mman.h>
#include <linux/uio.h>
#include <linux/utsname.h>

#include "guest.h"

enum {
    PROCESS_ID = 2,
    USER_ID = 1000,
    NANOSECONDS_PER_SECOND = 1000000000
};

static const uint8_t *input;
static uint64_t input_left;

void set_standard_input(const uint8_t *bytes, uint64_t size)
{
    input = bytes;
    input_left = size;
}

static int64_t read_from(uint64_t descriptor, void *data, uint64_t room)
{
    const uint64_t size = room < input_left ? room : input_left;

    if (descriptor != 0)
        return -EBADF;
    copy_bytes(data, input, size);
    input += size;
    input_left -= size;
    return (int64_t)size;
}

static int64_t write_to(uint64_t descriptor, const void *data, uint64_t size)
{
    if (descriptor != 1 && descriptor != 2)
        return -EBADF;
    host_write((uint8_t)descriptor, data, size);
    return (int64_t)size;
}

static int64_t write_pieces(uint64_t descriptor, const struct iovec *pieces, uint64_t count)
{
    int64_t total = 0;

    for (size_t i = 0; i < count; i++) {
        const int64_t written = write_to(descriptor, pieces[i].iov_base, pieces[i].iov_len);

        if (written < 0)
            return written;
        total += written;
    }
    return total;
}

static int64_t fill_randomly(uint8_t *bytes, uint64_t size)
{
    for (size_t i = 0; i < size; i++) {
        uint32_t word = 0;

        __asm__ volatile("rdrand %0" : "=r"(word) : : "cc");
        bytes[i] = (uint8_t)word;
    }
    return (int64_t)size;
}

/* Every clock counts emulated instructions, as nanoseconds. */
static int64_t read_clock(uint64_t time[2], uint64_t nanoseconds_per_unit)
{
    const uint64_t now = __builtin_ia32_rdtsc();

    if (time != NULL) {
        time[0] = now / NANOSECONDS_PER_SECOND;
        time[1] = now % NANOSECONDS_PER_SECOND / nanoseconds_per_unit;
    }
    return 0;
}

static int64_t read_seconds(uint64_t *seconds)
{
    uint64_t time[2];

    read_clock(time, 1);
    if (seconds != NULL)
        *seconds = time[0];
    return (int64_t)time[0];
}

/* Before 2.36, glibc does not start without the kernel's version. */
static int64_t name_system(struct new_utsname *names)
{
    static const struct new_utsname ours = {.sysname = "Linux", .release = "6.1.0"};

    copy_bytes(names, &ours, sizeof ours);
    return 0;
}

static int64_t unsupported(uint64_t number)
{
    report_number("emulate: unsupported system call ", number, 10);
    report("\n");
    return -ENOSYS;
}

static int64_t fixed_answer(uint64_t number)
{
    switch (number) {
    case __NR_getpid:
    case __NR_gettid:
    case __NR_set_tid_address:
        return PROCESS_ID;
    case __NR_getuid:
    case __NR_geteuid:
    case __NR_getgid:
    case __NR_getegid:
        return USER_ID;

    /* With no files, one thread and no signals from outside, these have nothing to do. */
    case __NR_close:
    case __NR_futex:
    case __NR_rt_sigprocmask:
    case __NR_sigaltstack:
        return 0;

    case __NR_access:
    case __NR_openat:
    case __NR_newfstatat:
    case __NR_readlink:
    case __NR_readlinkat:
        return -ENOENT;

    /* glibc tries these, and does without. */
    case __NR_fstat:
    case __NR_ioctl:
    case __NR_madvise:
    case __NR_mremap:
    case __NR_prlimit64:
    case __NR_rseq:
    case __NR_set_robust_list:
    case __NR_sysinfo:
        return -ENOSYS;

    default:
        return unsupported(number);
    }
}

int64_t system_call(uint64_t number, const uint64_t argument[6])
{
    switch (number) {
    case __NR_read:
        return read_from(argument[0], pointer_to(argument[1]), argument[2]);
    case __NR_write:
        return write_to(argument[0], pointer_to(argument[1]), argument[2]);
    case __NR_writev:
        return write_pieces(argument[0], pointer_to(argument[1]), argument[2]);
    case __NR_exit:
    case __NR_exit_group:
        host_exit((uint8_t)argument[0]);

    case __NR_brk:
        return memory_set_break(argument[0]);
    case __NR_mmap:
        if ((argument[3] & (MAP_ANONYMOUS | MAP_FIXED)) != MAP_ANONYMOUS)
            return unsupported(number);
        return memory_map(argument[1], argument[2]);
    case __NR_munmap:
        return memory_unmap(argument[0], argument[1]);
    case __NR_mprotect:
        return memory_protect(argument[0], argument[1], argument[2]);

    case __NR_rt_sigaction:
        return signal_set_action(argument[0], pointer_to(argument[1]), pointer_to(argument[2]));
    case __NR_tgkill:
        signal_kill(argument[2]);
    case __NR_rt_sigreturn:
        return_from_step();

    case __NR_arch_prctl:
        if (argument[0] != ARCH_SET_FS)
            return -EINVAL;
        processor_set_thread_pointer(argument[1]);
        return 0;
    case __NR_uname:
        return name_system(pointer_to(argument[0]));
    case __NR_getrandom:
        return fill_randomly(pointer_to(argument[0]), argument[1]);
    case __NR_clock_gettime:
        return read_clock(pointer_to(argument[1]), 1);
    case __NR_gettimeofday:
        return read_clock(pointer_to(argument[0]), 1000);
    case __NR_time:
        return read_seconds(pointer_to(argument[0]));

    default:
        return fixed_answer(number);
    }
}
