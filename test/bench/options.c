#include "options.h"

#include <fnmatch.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#include "table.h"

enum {
    MAX_SECONDS = 3600,
};

const char usage[] =
    "Usage: bench [REPORT] [OPTION...] [NAME...]\n"
    "\n"
    "Without a report: throughput through EVP, beside the fastest peer.\n"
    "  keys      a new key and a first short message\n"
    "  pbkdf2    PBKDF2 on each digest, beside the host's own\n"
    "  sweep     every length up to 8192 beside the host: lists cliffs and losses\n"
    "  patterns  the ways in which programs call, beside the host: lists where we are slower\n"
    "  memory    what contexts and TLS endpoints (named tls) keep, beside the host's own\n"
    "  kernels   each kernel called directly; NAMEs are those of kernels\n"
    "  papers    the systems of the papers; NAMEs are papers and systems\n"
    "  costs     the rows that `./run tune` writes; NAMEs are those of kernels\n"
    "  threads   two threads against one\n"
    "  batches   many jobs through sliced.h; with --bytes, few jobs beside single calls\n"
    "  bounds    [--alone|--limits] [--csv] [KERNEL[:OPERATION]...]: cost on modelled cores\n"
    "  docs      rewrites the figures of docs/performance.md; takes --seconds and peers\n"
    "  timing    whether fixed and random secrets take different times\n"
    "  nginx     bulk HTTPS for each second of the server's CPU; takes no options\n"
    "\n"
    "A NAME is part of one, or a shell pattern for all of it, in either case.\n"
    "\n"
    "  -d, --direction WAY   encrypt (the default), decrypt or both\n"
    "  -b, --bytes N,...     bytes in a call (16384); a sweep's last length, or first and last\n"
    "  -t, --tier NAME,...   mask CPU features for all: vaes, avx2, avx, ssse3, sse2, no-aesni\n"
    "  -k, --kernel NAME,... prefer these kernels\n"
    "  -r, --required        set constant-time = required\n"
    "      --preferred       set constant-time = preferred, which allows tables\n"
    "  -s, --seconds S       time for a row (0.25)\n"
    "      --new-key         set a new key for each call\n"
    "      --evict           for `timing`: empty the core's caches before each call\n"
    "      --key-bits N      for `kernels`: the key's size, where there is a choice (128)\n"
    "      --step N          for `sweep` and `patterns`: only every Nth length\n"
    "  -a, --each-peer       a row for each peer, not only the fastest\n"
    "      --host-only       no peer but the host's own providers\n"
    "      --csv             print CSV, with remarks on stderr\n"
    "\n"
    "  -p, --pattern NAME,.. for `patterns`: only these of life, fetch, copy, rekey, message,\n"
    "                        stream, aad, aad-stream, unmapped, untouched, cold, start\n"
    "      --all             for `patterns`: list the rows that are fine or exempt too\n"
    "      --endpoints N     for `memory`: how many TLS endpoints (20000)\n"
    "\n"
    "      --targets FILE    measure the rows of a table of targets\n"
    "  -g, --group NAME,...  only these groups of it\n"
    "      --stand-in        run rows whose tier this CPU lacks on the best that it has\n"
    "\n"
    "      --openssl FILE    one more peer: a libcrypto.so; the last is the targets' `newest`\n"
    "      --gcrypt FILE     one more peer: a libgcrypt.so\n"
    "      --botan FILE      one more peer: the botan-3.pc or botan-2.pc of a build\n"
    "      --host FILE       the libcrypto.so that loads us\n"
    "      --module FILE     the sliced.so to load\n"
    "      --baseline FILE   another sliced.so, to race in place of the peers\n";

static const struct option long_options[] = {
    {"direction", required_argument, NULL, 'd'},
    {"bytes", required_argument, NULL, 'b'},
    {"tier", required_argument, NULL, 't'},
    {"kernel", required_argument, NULL, 'k'},
    {"required", no_argument, NULL, 'r'},
    {"preferred", no_argument, NULL, 'P'},
    {"seconds", required_argument, NULL, 's'},
    {"new-key", no_argument, NULL, 'N'},
    {"evict", no_argument, NULL, 'V'},
    {"step", required_argument, NULL, 'S'},
    {"each-peer", no_argument, NULL, 'a'},
    {"host-only", no_argument, NULL, 'Y'},
    {"csv", no_argument, NULL, 'C'},
    {"targets", required_argument, NULL, 'T'},
    {"group", required_argument, NULL, 'g'},
    {"stand-in", no_argument, NULL, 'I'},
    {"openssl", required_argument, NULL, 'O'},
    {"gcrypt", required_argument, NULL, 'G'},
    {"botan", required_argument, NULL, 'B'},
    {"host", required_argument, NULL, 'H'},
    {"module", required_argument, NULL, 'M'},
    {"baseline", required_argument, NULL, 'L'},
    {"pattern", required_argument, NULL, 'p'},
    {"all", no_argument, NULL, 'A'},
    {"endpoints", required_argument, NULL, 'E'},
    {"help", no_argument, NULL, 'h'},
    {"key-bits", required_argument, NULL, 'K'},
    {NULL, 0, NULL, 0},
};

static bool expect(bool is_valid, const char *argument, const char *wanted)
{
    if (!is_valid)
        complain("\"%s\" is not %s", argument, wanted);
    return is_valid;
}

/* Returns how many lengths the text holds, or zero if it is anything else. */
static size_t parse_lengths(const char *text, size_t *lengths, size_t most)
{
    for (size_t count = 0; count < most;) {
        char *end = NULL;
        const long length = strtol(text, &end, 10);

        if (length < 1 || length > MAX_MESSAGE_BYTES || (*end != ',' && *end != '\0'))
            break;
        lengths[count++] = (size_t)length;
        if (*end == '\0')
            return count;
        text = end + 1;
    }
    return 0;
}

static bool parse_seconds(const char *text, double *seconds)
{
    char *end = NULL;

    *seconds = strtod(text, &end);
    return *end == '\0' && *seconds > 0 && *seconds <= MAX_SECONDS;
}

static bool parse_tier(struct options *options, const char *names)
{
    options->tier_name = names;
    if (tier_parse(&options->tier, names))
        return true;
    complain("\"%s\" is not a tier; the choices are %s", names, tier_choices);
    return false;
}

static bool add_peer(struct options *options, const struct library *library, const char *path)
{
    if (options->peer_count == MAX_NAMED_PEERS) {
        complain("at most %d peers can be named", MAX_NAMED_PEERS);
        return false;
    }
    options->peers[options->peer_count++] = (struct named_peer){library, path};
    return true;
}

static bool take_option(struct options *options, int letter, const char *argument)
{
    switch (letter) {
    case 'd':
        options->encrypt = list_has("encrypt,both", argument);
        options->decrypt = list_has("decrypt,both", argument);
        return expect(options->encrypt || options->decrypt, argument, "encrypt, decrypt or both");
    case 'b':
        options->length_count = parse_lengths(argument, options->lengths, MAX_LENGTHS);
        return expect(options->length_count > 0, argument, "up to 64 lengths of 1 to 16777216");
    case 'S':
        return expect(parse_lengths(argument, &options->step, 1) == 1, argument, "a length");
    case 'K':
        return expect(parse_lengths(argument, &options->key_bits, 1) == 1, argument, "a size");
    case 'E':
        return expect(parse_lengths(argument, &options->endpoints, 1) == 1, argument, "a count");
    case 'p':
        options->call_patterns = argument;
        return true;
    case 's':
        return expect(parse_seconds(argument, &options->seconds), argument, "a time up to 3600");
    case 't':
        return parse_tier(options, argument);
    case 'O':
        return add_peer(options, &openssl_library, argument);
    case 'G':
        return add_peer(options, &gcrypt_library, argument);
    case 'B':
        return add_peer(options, &botan_library, argument);
    case 'k':
        options->kernels = argument;
        return true;
    case 'T':
        options->targets = argument;
        return true;
    case 'g':
        options->group = argument;
        return true;
    case 'H':
        options->host = argument;
        return true;
    case 'M':
        options->module = argument;
        return true;
    case 'L':
        options->baseline = argument;
        return true;
    case 'r':
    case 'P':
        options->constant_time = letter == 'r' ? "required" : "preferred";
        return true;
    case 'C':
        table_use_csv();
        return true;
    default:
        options->new_key |= letter == 'N';
        options->evict |= letter == 'V';
        options->each_peer |= letter == 'a';
        options->host_only |= letter == 'Y';
        options->stand_in |= letter == 'I';
        options->all_rows |= letter == 'A';
        options->help |= letter == 'h';
        return letter != '?';
    }
}

bool options_parse(struct options *options, int argc, char **argv)
{
    int letter = 0;

    *options = (struct options){
        .module = BENCH_MODULE, .host = BENCH_LIBCRYPTO, .step = 1, .seconds = 0.25};
    while ((letter = getopt_long(argc, argv, "d:b:t:k:rs:ag:p:h", long_options, NULL)) != -1)
        if (!take_option(options, letter, optarg))
            return false;
    options->patterns = argv + optind;
    options->pattern_count = (size_t)(argc - optind);
    return true;
}

struct library_setup options_setup(const struct options *options)
{
    return (struct library_setup){
        .path = options->host,
        .masked = options->tier.masked,
        .module = options->module,
        .kernels = options->kernels,
        .constant_time = options->constant_time,
    };
}

bool options_match(const struct options *options, const char *name)
{
    for (size_t i = 0; i < options->pattern_count; i++)
        if (strcasestr(name, options->patterns[i]) != NULL ||
            fnmatch(options->patterns[i], name, FNM_CASEFOLD) == 0)
            return true;
    return options->pattern_count == 0;
}

bool options_want_direction(const struct options *options, const struct job *job)
{
    if (job->algorithm.kind != KIND_CIPHER)
        return !job->decrypt;
    return job->decrypt ? options->decrypt : options->encrypt || !options->decrypt;
}

bool list_has(const char *list, const char *item)
{
    do {
        const size_t length = strcspn(list, ",");

        if (length == strlen(item) && strncasecmp(list, item, length) == 0)
            return true;
        list += length;
    } while (*list++ == ',');
    return false;
}
