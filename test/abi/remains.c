#include "abi/remains.h"

#include <stdio.h>
#include <string.h>

#include "core/bytes.h"
#include "kernels/machine.h"
#include "support/check.h"

enum {
    MOST_STACK_BYTES = 6144,
    STACK_BYTES = MOST_STACK_BYTES + 2048,
    UNUSED = 0x5c,
    MOST_CALLS = 96,
    RUNS = 4,
    RSP = 4,
};

struct remains {
    const char *call;
    struct machine machine;
    uint8_t stack[STACK_BYTES];
};

/* Not by turns, since the addresses that malloc gives often go by turns too. */
static const size_t set_for_run[RUNS] = {0, 1, 1, 0};

static struct remains runs[RUNS][MOST_CALLS];
static size_t run;
static size_t calls;
static size_t deepest;

static uint32_t abilities(void)
{
    static uint32_t found = UINT32_MAX;

    if (found == UINT32_MAX) {
        const struct cpu_report report = cpu_read_report();
        const cpu_features features = cpu_decode(&report);

        found = ((features & CPU_AVX) != 0 ? MACHINE_HAS_AVX : 0) |
                ((features & CPU_AVX512) != 0 ? MACHINE_HAS_AVX512 : 0);
    }
    return found;
}

static void check_depth(const char *name, const uint8_t *stack)
{
    const size_t known_unused = STACK_BYTES - deepest;

    /* A run of equal bytes matches itself, shifted by one. */
    if (stack[0] == UNUSED && memcmp(stack, stack + 1, known_unused - 1) == 0)
        return;
    for (deepest = STACK_BYTES; stack[STACK_BYTES - deepest] == UNUSED;)
        deepest--;
    REQUIRE(deepest <= MOST_STACK_BYTES, "%s takes %zu bytes of stack", name, deepest);
}

size_t deepest_watched_stack(void)
{
    return deepest;
}

uint64_t watched_call(const char *name, any_fn *function, const uintptr_t *arguments)
{
    static const size_t argument_registers[MAX_KERNEL_ARGUMENTS] = {7, 6, 2, 1, 8, 9};
    static _Alignas(64) uint8_t stack[STACK_BYTES];

    REQUIRE(calls < MOST_CALLS, "too many calls");
    memset(stack, UNUSED, sizeof stack);
    machine_before.general[RSP] = (uintptr_t)(stack + sizeof stack);
    for (size_t i = 0; i < MAX_KERNEL_ARGUMENTS; i++)
        machine_before.general[argument_registers[i]] = arguments[i];
    machine_run(function, abilities());
    check_depth(name, stack);

    struct remains *remains = &runs[run][calls++];

    remains->call = name;
    remains->machine = machine_after;
    memcpy(remains->stack, stack, sizeof stack);
    return machine_after.general[0];
}

/* Counts the bytes that follow the secrets, and gives the place of the first. */
static size_t count_secret_bytes(size_t call, size_t offset, size_t size, size_t *first)
{
    const uint8_t *one = (const uint8_t *)&runs[0][call] + offset;
    const uint8_t *other = (const uint8_t *)&runs[1][call] + offset;
    const uint8_t *other_again = (const uint8_t *)&runs[2][call] + offset;
    const uint8_t *one_again = (const uint8_t *)&runs[3][call] + offset;
    size_t count = 0;

    if (memcmp(one, other, size) == 0)
        return 0;
    for (size_t i = size; i-- > 0;) {
        if (one[i] != other[i] && one[i] == one_again[i] && other[i] == other_again[i]) {
            *first = i;
            count++;
        }
    }
    return count;
}

static const char *secret_left_by_call(size_t call)
{
    static const struct {
        const char *place;
        size_t offset;
        size_t size;
    } places[] = {
        {"the dead stack", offsetof(struct remains, stack), STACK_BYTES},
        {"the vector registers", offsetof(struct remains, machine), MACHINE_GENERAL},
        {"the general registers", offsetof(struct remains, machine.general),
         sizeof machine_after.general},
    };
    static char description[160];

    for (size_t i = 0; i < COUNT_OF(places); i++) {
        size_t first = 0;
        const size_t count = count_secret_bytes(call, places[i].offset, places[i].size, &first);

        if (count > 0) {
            snprintf(description, sizeof description,
                     "call %zu, to %s, leaves %zu secret bytes in %s, from byte %zu of %zu", call,
                     runs[0][call].call, count, places[i].place, first, places[i].size);
            return description;
        }
    }
    return NULL;
}

static const char *compare_runs(script_fn *script)
{
    const char *description = NULL;

    for (run = 0; run < RUNS; run++) {
        calls = 0;
        script(set_for_run[run]);
    }
    for (size_t call = 0; call < calls && description == NULL; call++)
        description = secret_left_by_call(call);
    return description;
}

/* A secret shows every time. Pointers that malloc leaves in the stack can mimic one, by chance. */
const char *secret_left_by(script_fn *script)
{
    return compare_runs(script) != NULL ? compare_runs(script) : NULL;
}
