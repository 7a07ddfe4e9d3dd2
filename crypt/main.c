/* sliced-crypt: encrypts and decrypts with a raw key, for data that other programs wrote. */
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <unistd.h>

#include "ciphers.h"
#include "common/text.h"
#include "pipeline.h"

enum status {
    DONE = 0,
    FAILED = 1,
    BAD_USAGE = 2,
};

static const char usage[] =
    "usage: sliced-crypt encrypt|decrypt --cipher NAME --key-file FILE [OPTION...] [IN [OUT]]\n"
    "\n"
    "Encrypts or decrypts IN to OUT, which are standard input and output unless given.\n"
    "There is no header, no password and no authentication.\n"
    "\n"
    "  --cipher NAME      one of those below, in any letter case\n"
    "  --key-file FILE    holds the key's raw bytes, and nothing else\n"
    "  --key-as-is        take them even if they look like text with a newline\n"
    "  --iv HEX           for every mode but ECB and XTS\n"
    "  --padding KIND     for ECB and CBC: pkcs7 (the default), zero (mcrypt's) or none\n"
    "  --sector-size N    for XTS: the bytes in a sector (512)\n"
    "  --first-sector N   for XTS: the number of the first sector (0)\n"
    "  --help             print this\n"
    "\n"
    "Ciphers:\n";

static bool print_help(void)
{
    char *names = ciphers_listed();

    printf("%s%s\n", usage, names);
    free(names);
    return fflush(stdout) == 0 || complain("cannot write standard output");
}

static bool take_key(struct transform *transform, struct input *key_file, const struct input *input)
{
    struct key key;

    if (is_same_file(&key_file->status, &input->status))
        return complain("the key and the input cannot both come from %s", input->name);

    const bool is_set =
        key_read(&key, key_file, transform->cipher, transform->request->takes_key_as_is) &&
        transform_set_key(transform, &key);

    OPENSSL_cleanse(&key, sizeof key);
    return is_set;
}

static bool run(const struct request *request)
{
    struct transform transform;
    struct input key_file = {0};
    struct input input = {0};
    struct output output = {.descriptor = -1};
    const bool is_done =
        transform_open(&transform, request) && input_open(&key_file, request->key_file) &&
        input_open(&input, request->input) && take_key(&transform, &key_file, &input) &&
        (input.expected_bytes == 0 || transform_check_length(&transform, input.expected_bytes)) &&
        output_open(&output, request->output, &input, &key_file) &&
        pipeline_run(&input, &transform, &output) && output_finish(&output);

    output_close(&output);
    input_close(&input);
    input_close(&key_file);
    transform_close(&transform);
    return is_done;
}

/* Otherwise a file of ours could take the place of one that is closed, and get our messages. */
static void reserve_standard_descriptors(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            (void)open("/", O_PATH);
}

int main(int argc, char **argv)
{
    struct request request;

    reserve_standard_descriptors();
    prctl(PR_SET_DUMPABLE, 0, 0, 0, 0); /* a core dump would hold the key */
    /* These are to fail the write, and be reported. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    if (!request_parse(&request, argc, argv))
        return BAD_USAGE;

    const bool is_done = ciphers_load() && (request.wants_help ? print_help() : run(&request));

    ciphers_unload();
    return is_done ? DONE : FAILED;
}
