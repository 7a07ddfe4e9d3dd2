#include "bounds/steps.h"

#include <signal.h>
#include <stdio.h>
#include <ucontext.h>

#include "costs/row.h"

enum {
    TRAP_FLAG = 1 << 8,
    LONGEST_INSTRUCTION = 15,
    MAX_RUNS = 1 << 16,
    STEADY_INSTRUCTIONS = 2000,
    MOST_PAIRED_INSTRUCTIONS = 8000, /* a kernel with a shorter batch may take two at once */
};

/* The linker's name for where the program's file begins in memory. */
extern const uint8_t program_start[] __asm__("__executable_start");

static struct run {
    ptrdiff_t first;
    ptrdiff_t last;
} runs[MAX_RUNS];
static volatile size_t run_count;
static volatile size_t step_count;
static volatile size_t step_limit;

/* Such a jump may land as near as the next instruction would be. */
static bool is_short_jump(uint8_t opcode)
{
    return (opcode & 0xf0) == 0x70 || opcode == 0xeb;
}

static bool continues(const struct run *run, ptrdiff_t place)
{
    return place >= run->last && place - run->last <= LONGEST_INSTRUCTION &&
           !is_short_jump(program_start[run->last]);
}

static void note_step(int signal, siginfo_t *info, void *context)
{
    greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const ptrdiff_t place = registers[REG_RIP] - (intptr_t)program_start;

    (void)signal;
    (void)info;
    if (run_count == 0 || !continues(&runs[run_count - 1], place))
        runs[run_count++].first = place;
    runs[run_count - 1].last = place;
    if (++step_count > step_limit || run_count == MAX_RUNS) {
        step_count = SIZE_MAX;
        registers[REG_EFL] &= ~TRAP_FLAG;
    }
}

/* It calls a function, so the compiler keeps nothing below the stack pointer. */
static void call_by_steps(const struct entry_point *entry, uint8_t *data, size_t units)
{
    __asm__ volatile("pushfq; orl %0, (%%rsp); popfq" : : "i"(TRAP_FLAG) : "memory", "cc");
    entry->call(entry, data, units);
    __asm__ volatile("pushfq; andl %0, (%%rsp); popfq" : : "i"(~TRAP_FLAG) : "memory", "cc");
}

size_t print_steps(const char *title, const struct entry_point *entry, uint8_t *data, size_t units,
                   size_t limit)
{
    sigaction(SIGTRAP, &(struct sigaction){.sa_sigaction = note_step, .sa_flags = SA_SIGINFO},
              NULL);
    run_count = 0;
    step_count = 0;
    step_limit = limit;
    entry->call(entry, data, units); /* for what only a first call does */
    call_by_steps(entry, data, units);
    if (step_count <= limit) {
        printf("%s %zu", title, units);
        for (size_t i = 0; i < run_count; i++)
            printf(" %tx-%tx", runs[i].first, runs[i].last);
        putchar('\n');
    }
    return step_count;
}

void print_growing_calls(const struct entry_point *entry, uint8_t *data, size_t batch,
                         size_t least_bytes)
{
    const size_t batch_bytes = batch * entry->unit_bytes;
    const size_t steps = print_steps("call", entry, data, batch, SIZE_MAX - 1);

    size_t batches =
        steps < MOST_PAIRED_INSTRUCTIONS && 4 * batch_bytes <= LONGEST_RUN_BYTES ? 2 : 1;

    while ((batches * steps < STEADY_INSTRUCTIONS || batches * batch_bytes < least_bytes) &&
           4 * batches * batch_bytes <= LONGEST_RUN_BYTES)
        batches *= 2;
    if (batches > 1)
        print_steps("call", entry, data, batches * batch, SIZE_MAX - 1);
    print_steps("call", entry, data, 2 * batches * batch, SIZE_MAX - 1);
}
