/* What a libcrypto that was built for glibc needs beyond musl. See musl.sh. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *copy_within(void *to, const void *from, size_t size, size_t room) __asm__("__memcpy_chk");
void *fill_within(void *to, int byte, size_t size, size_t room) __asm__("__memset_chk");
char *copy_text(const char *text) __asm__("__strdup");
void not_expected(void) __asm__("getcontext");

void *copy_within(void *to, const void *from, size_t size, size_t room)
{
    return size <= room ? memcpy(to, from, size) : NULL;
}

void *fill_within(void *to, int byte, size_t size, size_t room)
{
    return size <= room ? memset(to, byte, size) : NULL;
}

char *copy_text(const char *text)
{
    return strdup(text);
}

/* The loader must find these, but nothing that the test does calls them. */
void not_expected(void)
{
    (void)fputs("libcrypto called a function of glibc's that glibc_names.c lacks\n", stderr);
    abort();
}

__asm__(".irp name, makecontext, setcontext, __fprintf_chk, __fread_chk, __sprintf_chk,"
        " __strcat_chk, __syslog_chk, __vfprintf_chk\n"
        ".globl \\name\n"
        ".set \\name, getcontext\n"
        ".endr");
