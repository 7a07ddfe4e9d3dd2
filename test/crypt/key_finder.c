/* Preloaded. As the program exits, says whether its memory holds the reverse of REVERSED_SECRET. */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool holds_secret(const char *start, const char *end, const char *reversed)
{
    const size_t size = strlen(reversed);

    for (; start + size <= end; start++) {
        size_t same = 0;

        while (same < size && start[same] == reversed[size - 1 - same])
            same++;
        if (same == size)
            return true;
    }
    return false;
}

__attribute__((destructor)) static void search_memory(void)
{
    const char *reversed = getenv("REVERSED_SECRET");
    FILE *maps = fopen("/proc/self/maps", "re");
    bool is_found = false;
    char line[512];

    if (reversed == NULL || maps == NULL)
        abort();
    while (fgets(line, sizeof line, maps) != NULL) {
        void *start = NULL;
        void *end = NULL;
        char access[5] = "";

        if (sscanf(line, "%p-%p %4s", &start, &end, access) == 3 && access[1] == 'w')
            is_found |= holds_secret(start, end, reversed);
    }
    fclose(maps);
    fputs(is_found ? "the secret is in memory\n" : "the secret is gone\n", stderr);
}

/* Memory that went back to the system could not be searched. */
void free(void *memory) /* NOLINT(readability-inconsistent-declaration-parameter-name) */
{
    (void)memory;
}
