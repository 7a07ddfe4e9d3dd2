/*
 * Usage: simulate FILE
 *
 * The file has lists, each after its count: the core, forms, instructions, sites, and then the
 * runs of any number of calls. This prints each call's outcome on a line.
 */
#include <stdio.h>
#include <stdlib.h>

#include "bounds/pipeline.h"

/* NULL at the end of the file. */
static void *read_list(FILE *file, size_t size, uint32_t *count)
{
    void *list = fread(count, sizeof *count, 1, file) == 1 ? calloc(*count, size) : NULL;

    if (list != NULL && fread(list, size, *count, file) == *count)
        return list;
    free(list);
    return NULL;
}

static void print_outcomes(FILE *file, const struct program *program)
{
    uint32_t count = 0;

    for (struct run *runs; (runs = read_list(file, sizeof *runs, &count)) != NULL; free(runs)) {
        const struct outcome outcome = simulate(program, runs, count);

        printf("%u %u", outcome.cycles, outcome.front_cycles);
        for (size_t port = 0; port < PORT_COUNT; port++)
            printf(" %u", outcome.port_cycles[port]);
        putchar('\n');
    }
}

int main(int argc, char **argv)
{
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    uint32_t count = 0;

    if (file == NULL)
        return EXIT_FAILURE;

    struct core *core = read_list(file, sizeof *core, &count);
    struct form *forms = read_list(file, sizeof *forms, &count);
    struct instruction *instructions = read_list(file, sizeof *instructions, &count);
    struct site *sites = read_list(file, sizeof *sites, &count);
    uint32_t *cached_at = sites != NULL ? calloc(count, sizeof *cached_at) : NULL;
    const int status = core != NULL && forms != NULL && instructions != NULL && cached_at != NULL
                           ? EXIT_SUCCESS
                           : EXIT_FAILURE;

    if (status == EXIT_SUCCESS)
        print_outcomes(file, &(struct program){*core, forms, instructions, sites, cached_at});
    free(core);
    free(forms);
    free(instructions);
    free(sites);
    free(cached_at);
    fclose(file);
    return status;
}
