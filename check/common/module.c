#include "module.h"

#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/rand.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#include "algorithm.h"
#include "installed_paths.h"
#include "text.h"

static bool cut_ending(char *text, const char *ending)
{
    const size_t length = strlen(text);

    if (length < strlen(ending) || strcmp(text + length - strlen(ending), ending) != 0)
        return false;
    text[length - strlen(ending)] = '\0';
    return true;
}

/* In a build, each command has a folder beside the module. */
static char *path_beside_us(const char *when_built, const char *when_installed)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): getauxval has no other way to return a string. */
    char *root = realpath((const char *)getauxval(AT_EXECFN), NULL);
    char *path = NULL;

    if (root == NULL)
        return text_format("%s", when_installed);
    *strrchr(root, '/') = '\0';
    if (cut_ending(root, "/check") || cut_ending(root, "/crypt") || cut_ending(root, "/switch"))
        path = text_format("%s/%s", root, when_built);
    else /* The root is empty, unless this is an installation under DESTDIR. */
        path = text_format("%s%s", cut_ending(root, PROGRAM_FOLDER) ? root : "", when_installed);
    free(root);
    return path;
}

char *module_path(void)
{
    return path_beside_us("sliced.so", MODULE_PATH);
}

char *switch_path(void)
{
    return path_beside_us("switch/sliced-switch", PROGRAM_FOLDER "/sliced-switch");
}

const char *provider_text(const OSSL_PROVIDER *provider, const char *key)
{
    char *text = NULL;
    OSSL_PARAM params[] = {OSSL_PARAM_utf8_ptr(key, &text, 0), OSSL_PARAM_END};

    return OSSL_PROVIDER_get_params(provider, params) == 1 ? text : NULL;
}

static int note_if_ours(OSSL_PROVIDER *provider, void *state)
{
    const OSSL_PROVIDER **ours = state;
    const char *name = provider_text(provider, OSSL_PROV_PARAM_NAME);

    if (*ours == NULL && name != NULL && strcmp(name, "sliced") == 0)
        *ours = provider;
    return 1;
}

const OSSL_PROVIDER *module_find(OSSL_LIB_CTX *library)
{
    const OSSL_PROVIDER *ours = NULL;

    OSSL_PROVIDER_do_all(library, note_if_ours, &ours);
    return ours;
}

bool start_random_generator(void)
{
    uint8_t byte = 0;

    EVP_CIPHER_free(EVP_CIPHER_fetch(NULL, "AES-128-GCM", NULL));
    const bool works = RAND_bytes(&byte, 1) == 1;

    ERR_clear_error();
    return works;
}

struct judge {
    const OSSL_PROVIDER *sliced;
    struct contest contest;
};

static bool is_passed_on(const char *name)
{
    struct algorithm ours;
    const bool has_no_kernel = algorithm_open(&ours, NULL, name, "provider=sliced") &&
                               algorithm_kernel(&ours).name[0] == '\0';

    algorithm_close(&ours);
    return has_no_kernel;
}

static void see_who_wins(const char *name, void *state)
{
    struct judge *judge = state;
    struct algorithm served;
    struct algorithm rival = {0};

    if (is_passed_on(name))
        return;
    judge->contest.offered++;
    if (!algorithm_open(&served, NULL, name, NULL) || served.provider != judge->sliced)
        judge->contest.lost++;
    else if (algorithm_open(&rival, NULL, name, "provider!=sliced"))
        judge->contest.won++;
    algorithm_close(&rival);
    algorithm_close(&served);
}

struct contest contest_hold(const OSSL_PROVIDER *sliced)
{
    struct judge judge = {.sliced = sliced};

    for_each_algorithm(sliced, see_who_wins, &judge);
    return judge.contest;
}

bool contest_is_won(const struct contest *contest)
{
    return contest->won > 0 || (contest->offered > 0 && contest->lost == 0);
}
