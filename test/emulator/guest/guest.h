/* Just enough of an operating system to run one static Linux program under Bochs. */
#ifndef SLICED_GUEST_H
#define SLICED_GUEST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "layout.h"

enum {
    STATUS_CANNOT_RUN = 125,
    STATUS_SIGNALLED = 128, /* plus the signal's number, as a shell reports it */
};

/* The general registers but rsp, in Linux's order. */
struct general {
    uint64_t value[GENERAL_COUNT];
};

/* As entry.S and the CPU leave it on the stack. */
struct program_state {
    struct general general;
    uint64_t rip, cs, rflags, rsp, ss;
};

/* host.c: the line to `emulate`. Reports go to its standard error. */
void host_write(uint8_t descriptor, const void *data, size_t size);
_Noreturn void host_exit(uint8_t status);
void report(const char *text);
void report_number(const char *before, uint64_t number, unsigned base);

/* processor.c */
void processor_start(void);
void processor_set_thread_pointer(uint64_t address);

/* memory.c: results are those of Linux's calls, a negative errno for failure. */
void memory_start(void);
void memory_place(uint64_t address, uint64_t size, uint64_t protection);
int64_t memory_map(uint64_t size, uint64_t protection);
int64_t memory_unmap(uint64_t address, uint64_t size);
int64_t memory_protect(uint64_t address, uint64_t size, uint64_t protection);
int64_t memory_set_break(uint64_t address);

/* signals.c */
struct exception_frame;
struct signal_action {
    uint64_t handler, flags, restorer, mask;
};
int64_t signal_set_action(uint64_t signal, const struct signal_action *action,
                          struct signal_action *previous);
/* NULL unless the program has set a handler. */
const struct signal_action *signal_handler(uint64_t signal);
_Noreturn void signal_kill(uint64_t signal);
_Noreturn void handle_exception(const struct exception_frame *frame);

/* steps.c */
_Noreturn void handle_step(const struct program_state *state);
_Noreturn void return_from_step(void);

/* system_calls.c */
void set_standard_input(const uint8_t *bytes, uint64_t size);
int64_t system_call(uint64_t number, const uint64_t argument[6]);

/* probes.c */
bool affine_is_complemented(void);
bool byte_masks_are_misapplied(void);
bool sha1_rounds_are_reversed(void);

/* errata.c */
struct erratum {
    uint64_t address;
    uint64_t length;
};
void errata_correct(const struct erratum *errata, size_t count, uint64_t bias);

/* sha512.c: resumes the program if it stopped at one of those instructions, or else returns. */
void supply_sha512(struct program_state *state);

/* loader.c */
_Noreturn void refuse_program(const char *reason);
_Noreturn void guest_main(void);

/* entry.S */
_Noreturn void enter_program(uint64_t address, uint64_t stack, uint64_t argument);
_Noreturn void resume_program(const struct program_state *state);

static inline void *pointer_to(uint64_t address)
{
    return (void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

static inline void copy_bytes(void *to, const void *from, size_t size)
{
    __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

static inline void zero_words(void *memory, size_t count)
{
    __asm__ volatile("rep stosq" : "+D"(memory), "+c"(count) : "a"(UINT64_C(0)) : "memory");
}

static inline size_t length_of(const char *text)
{
    size_t length = 0;

    while (text[length] != '\0')
        length++;
    return length;
}

#endif
