/* Prints docs/algorithms.md from the module's own tables. */
#include <stdio.h>
#include <string.h>

#include "openssl/host/settings.h"

static const char about_names[] =
    "# Algorithms\n"
    "\n"
    "`./run docs` writes this page from the module's own tables. Do not edit it.\n"
    "\n"
    "Names may be in any letter case, and keep OpenSSL's aliases and OIDs, which\n"
    "`openssl list -cipher-algorithms` shows. Only programs that [fetch by name](clients.md) see "
    "a\n"
    "new one. `decline` takes the families.\n"
    "\n"
    "- CTR counts big-endian over the whole block, and wraps. CFB feeds back a whole block.\n"
    "- An XTS or SIV key is two keys of the size in the name. A GCM IV has 1 to 128 bytes.\n"
    "- SM4-XTS steps its tweak as GB/T 17964 does, unless the parameter `xts_standard` is `IEEE`.\n"
    "- KASUMI, MISTY1 and SM4 take keys of 16 bytes. Blowfish takes 1 to 72, by default 16. It\n"
    "  ignores any excess, and never pads a key.\n"
    "- DES ignores parity, and accepts weak and repeated keys.\n"
    "- Serpent is in NESSIE's byte order, like libgcrypt and Linux; it is not \"tnepres\".\n"
    "\n"
    "| Family | In OpenSSL | Names |\n"
    "|---|---|---|\n";

static const char about_kernels[] =
    "\n## Kernels\n"
    "\n"
    "The `kernels` setting takes these names, and `disable` the features. Those with `lanes` "
    "serve\n"
    "[batches](batch.md). A kernel marked * runs only when it is named. So does one marked "
    "\u2020,\n"
    "which indexes tables by secrets, except under `constant-time = preferred`.\n"
    "\n"
    "| Needs | Kernels |\n"
    "|---|---|\n";

static bool share_a_row(const struct algorithm *one, const struct algorithm *other)
{
    return one->family == other->family && one->home == other->home &&
           one->since_minor == other->since_minor;
}

static void print_names_like(const struct algorithm *first)
{
    static const char *const homes[] = {
        [IN_DEFAULT_PROVIDER] = "default",
        [IN_LEGACY_PROVIDER] = "legacy",
        [NOT_IN_OPENSSL] = "new",
    };

    printf("| `%s` | %s", family_names[first->family], homes[first->home]);
    if (first->since_minor > 0)
        printf(", from 3.%u", first->since_minor);
    fputs(" |", stdout);
    for (const struct algorithm *each = first; each < all_algorithms + ALGORITHM_COUNT; each++)
        if (share_a_row(each, first))
            printf(" `%.*s`", (int)strcspn(each->names, ":"), each->names);
    puts(" |");
}

static void print_names(void)
{
    fputs(about_names, stdout);
    for (const struct algorithm *each = all_algorithms; each < all_algorithms + ALGORITHM_COUNT;
         each++) {
        const struct algorithm *first = all_algorithms;

        while (!share_a_row(first, each))
            first++;
        if (first == each && each->family != FAMILY_NONE)
            print_names_like(each);
    }
}

static void print_kernels_that_need(cpu_features needs)
{
    const struct kernel_traits *kernel = NULL;

    fputs(needs == 0 ? "| Nothing" : "|", stdout);
    for (size_t i = 0; i < CPU_FEATURE_COUNT; i++)
        if ((needs >> i & 1) != 0)
            printf(" %s", cpu_feature_name(i));
    fputs(" |", stdout);
    for (size_t i = 0; (kernel = nameable_kernel(i)) != NULL; i++)
        if (kernel->needs == needs)
            printf(" `%s`%s%s", kernel->name, kernel->by_name_only ? "\\*" : "",
                   kernel->constant_time ? "" : "\u2020");
    puts(" |");
}

/* The next larger set of features that some kernel needs, or 0. */
static cpu_features needs_after(cpu_features needs)
{
    const struct kernel_traits *kernel = NULL;
    cpu_features next = 0;

    for (size_t i = 0; (kernel = nameable_kernel(i)) != NULL; i++)
        if (kernel->needs > needs && (next == 0 || kernel->needs < next))
            next = kernel->needs;
    return next;
}

int main(void)
{
    print_names();
    fputs(about_kernels, stdout);
    print_kernels_that_need(0);
    for (cpu_features needs = needs_after(0); needs != 0; needs = needs_after(needs))
        print_kernels_that_need(needs);
    return fflush(stdout) == 0 ? 0 : 1;
}
