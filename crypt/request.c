#include "request.h"

#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/text.h"

#define SEE_HELP "See \"sliced-crypt --help\""

enum {
    USUAL_SECTOR_BYTES = 512,
    SMALLEST_SECTOR_BYTES = 16,
    LARGEST_SECTOR_BYTES = 16 << 20, /* IEEE 1619 allows 2^20 blocks */
    MOST_OPERANDS = 3,
    OPERAND = 1, /* as getopt_long returns one */
};

/* A value that a script takes from a file brings the file's byte order mark and line end. */
static char *trimmed(char *value)
{
    if (strncmp(value, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        value += strlen(BYTE_ORDER_MARK);
    value += strspn(value, WHITE_SPACE);
    for (size_t end = strlen(value); end > 0 && strchr(WHITE_SPACE, value[end - 1]) != NULL; end--)
        value[end - 1] = '\0';
    return value;
}

/* Takes the forms that od, xxd, openssl and SQL print. */
static bool read_iv(struct request *request, const char *text)
{
    const char *next = text + (strncasecmp(text, "0x", 2) == 0 ? 2 : 0);

    request->iv_bytes = 0;
    while (*(next += strspn(next, WHITE_SPACE ":-")) != '\0') {
        const int high = OPENSSL_hexchar2int((unsigned char)next[0]);
        const int low = OPENSSL_hexchar2int((unsigned char)next[1]);

        if (high >= 0 && strchr(WHITE_SPACE ":-", next[1]) != NULL)
            return complain("--iv \"%s\" has an odd number of digits; each byte takes two", text);
        if (high < 0 || low < 0)
            return complain("--iv \"%s\" is not hex. Give each byte as two of 0-9 and a-f", text);
        if (request->iv_bytes < sizeof request->iv)
            request->iv[request->iv_bytes] = (uint8_t)(high << 4 | low);
        request->iv_bytes++;
        next += 2;
    }
    return true;
}

static bool read_padding(struct request *request, const char *text)
{
    static const char *const names[] = {
        [PADDING_PKCS7] = "pkcs7", [PADDING_ZERO] = "zero", [PADDING_NONE] = "none"};

    for (request->padding = PADDING_PKCS7; request->padding <= PADDING_NONE; request->padding++)
        if (strcasecmp(text, names[request->padding]) == 0)
            return true;
    return complain("--padding \"%s\" is unknown; the choices are pkcs7, zero and none", text);
}

static bool read_number(uint64_t *number, const char *option, const char *text, uint64_t least,
                        uint64_t most)
{
    const bool is_decimal = text[0] != '\0' && text[strspn(text, "0123456789")] == '\0';

    errno = 0;
    *number = strtoumax(text, NULL, 10);
    return (is_decimal && errno == 0 && *number >= least && *number <= most) ||
           complain("%s \"%s\" is not a number from %" PRIu64 " to %" PRIu64 ", in digits alone",
                    option, text, least, most);
}

static bool read_option(struct request *request, int option, const char *argument)
{
    switch (option) {
    case 'a':
        request->takes_key_as_is = true;
        return true;
    case 'c':
        snprintf(request->cipher, sizeof request->cipher, "%s", trimmed(optarg));
        return true;
    case 'f':
        request->mentions_sectors = true;
        return read_number(&request->first_sector, "--first-sector", trimmed(optarg), 0,
                           UINT64_MAX);
    case 'i':
        return read_iv(request, trimmed(optarg));
    case 'k':
        request->key_file = optarg;
        return true;
    case 'K':
        return complain("other users can see a command line, so keys are not taken there. Put the "
                        "key's bytes in a file, and name it with --key-file");
    case 'p':
        return read_padding(request, trimmed(optarg));
    case 's':
        request->mentions_sectors = true;
        return read_number(&request->sector_bytes, "--sector-size", trimmed(optarg),
                           SMALLEST_SECTOR_BYTES, LARGEST_SECTOR_BYTES);
    case ':':
        return complain("%s needs a value", argument);
    default:
        return complain("%.*s is not an option. " SEE_HELP, (int)strcspn(argument, "="), argument);
    }
}

static bool read_operands(struct request *request, const char *const *operands, size_t count)
{
    request->encrypts = count > 0 && strcasecmp(operands[0], "encrypt") == 0;
    if (!request->encrypts && (count == 0 || strcasecmp(operands[0], "decrypt") != 0))
        return complain("say \"encrypt\" or \"decrypt\" first. " SEE_HELP);
    if (count > MOST_OPERANDS)
        return complain("name at most one input and one output. " SEE_HELP);
    request->input = count > 1 ? operands[1] : "-";
    request->output = count > 2 ? operands[2] : "-";
    return true;
}

bool request_parse(struct request *request, int argc, char **argv)
{
    static const struct option options[] = {
        {"cipher", required_argument, NULL, 'c'},
        {"first-sector", required_argument, NULL, 'f'},
        {"help", no_argument, NULL, 'h'},
        {"iv", required_argument, NULL, 'i'},
        {"key", optional_argument, NULL, 'K'},
        {"key-as-is", no_argument, NULL, 'a'},
        {"key-file", required_argument, NULL, 'k'},
        {"padding", required_argument, NULL, 'p'},
        {"sector-size", required_argument, NULL, 's'},
        {0},
    };
    const char *operands[MOST_OPERANDS + 1];
    size_t count = 0;
    int option = 0;

    *request = (struct request){.sector_bytes = USUAL_SECTOR_BYTES};
    for (int at = optind; (option = getopt_long(argc, argv, "-:hK::", options, NULL)) != -1;
         at = optind) {
        request->wants_help = option == 'h';
        if (request->wants_help)
            return true;
        if (option != OPERAND && !read_option(request, option, argv[at]))
            return false;
        if (option == OPERAND && count <= MOST_OPERANDS)
            operands[count++] = optarg;
    }
    while (optind < argc && count <= MOST_OPERANDS) /* those after "--" */
        operands[count++] = argv[optind++];
    return read_operands(request, operands, count) &&
           (request->cipher[0] != '\0' || complain("--cipher is missing. " SEE_HELP)) &&
           (request->key_file != NULL || complain("--key-file is missing. " SEE_HELP));
}
