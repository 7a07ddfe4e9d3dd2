/*
 * The heap that contexts keep, new and after long use, beside OpenSSL's own in the same run.
 * Usage: heap [--every-crowd], which makes a crowd for every cipher, mode and kernel.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/bytes.h"
#include "core/lease.h"
#include "core/words.h"
#include "evp/support/message.h"
#include "support/check.h"

enum {
    CROWD = 4000,
    STOCK_CROWD = 4, /* OpenSSL's contexts share nothing */
    LONGEST_CALL = 65536 + 8192,
    KIB = 1024,
};

enum limit_kind {
    FOR_AES,
    FOR_BLOWFISH,
    FOR_NEW_NAMES,
    FOR_THE_REST,
    LIMIT_KIND_COUNT,
};

/* The average that came closest to each kind of limit. */
static struct {
    size_t bytes;
    size_t limit;
    char label[400];
} closest[LIMIT_KIND_COUNT];

static size_t held_bytes;
static uint8_t text[LONGEST_CALL + MAX_BLOCK_BYTES];
static bool makes_every_crowd;

/* Before each block. Its cost is glibc's, without the chance excess of a block that is reused. */
struct header {
    alignas(max_align_t) size_t cost;
};

static struct header *forget_block(void *memory)
{
    struct header *header = memory != NULL ? (struct header *)memory - 1 : NULL;

    held_bytes -= header != NULL ? header->cost : 0;
    return header;
}

static void *reallocate(void *memory, size_t size, const char *file, int line)
{
    struct header *header = realloc(forget_block(memory), sizeof *header + size);

    (void)file;
    (void)line;
    if (header == NULL)
        return NULL;
    header->cost = round_up(size + sizeof(size_t), 16);
    held_bytes += header->cost;
    return header + 1;
}

static void *allocate(size_t size, const char *file, int line)
{
    return reallocate(NULL, size, file, line);
}

static void release(void *memory, const char *file, int line)
{
    (void)file;
    (void)line;
    free(forget_block(memory));
}

/* `stock_bytes` is 0 where OpenSSL lacks the name. */
static void check_limit(const struct algorithm *algorithm, const char *label, size_t bytes,
                        size_t stock_bytes)
{
    const size_t limits[LIMIT_KIND_COUNT] = {
        [FOR_AES] = stock_bytes + 3 * KIB / 4,
        [FOR_BLOWFISH] = 10 * KIB,
        [FOR_NEW_NAMES] = 6 * KIB,
        [FOR_THE_REST] = stock_bytes + 3 * KIB / 2,
    };
    const bool is_tight =
        algorithm->family == FAMILY_AES || strncmp(algorithm->names, "ChaCha20", 8) == 0;
    const enum limit_kind kind = algorithm->family == FAMILY_BLOWFISH ? FOR_BLOWFISH
                                 : stock_bytes == 0                   ? FOR_NEW_NAMES
                                 : is_tight                           ? FOR_AES
                                                                      : FOR_THE_REST;

    CHECK(bytes > 0 && bytes <= limits[kind], "%s keeps %zu bytes, and may keep %zu", label, bytes,
          limits[kind]);
    if (closest[kind].bytes == 0 ||
        bytes + closest[kind].limit > closest[kind].bytes + limits[kind]) {
        closest[kind].bytes = bytes;
        closest[kind].limit = limits[kind];
        snprintf(closest[kind].label, sizeof closest[kind].label, "%s", label);
    }
}

/* The length of the call that ends a long use. Those that go a block at a time are slow. */
static size_t longest_call(const struct offer *offer, enum direction direction)
{
    if (is_sealing_mode(offer->mode))
        return offer->mode >= AS_WRAP ? 64 : 16 * KIB;

    const bool is_serial =
        offer->mode == AS_OFB || offer->mode == AS_F8 ||
        (direction == ENCRYPT &&
         (offer->mode == AS_CBC || offer->mode == AS_CFB || offer->mode == AS_CFB8));
    const size_t blocks = offer_may_cache_counters(offer)         ? LONGEST_CALL / 16
                          : is_serial || offer->mode == AS_CFB1   ? 128
                          : offer->kernels[direction]->batch == 1 ? 128
                                                                  : 2048;

    if (offer->mode == AS_CFB1)
        return blocks / 8;
    return offer->mode == AS_CFB8 ? blocks : blocks * offer->cipher->block_bytes;
}

struct footprint {
    size_t without_key; /* which may be enough to earn a workspace */
    size_t when_new;
    size_t when_used;
};

/* In all, for contexts that each take a call of `size` bytes. */
static struct footprint crowd_footprint(const EVP_CIPHER *cipher, const struct envelope *envelope,
                                        enum direction direction, size_t count, size_t size)
{
    static EVP_CIPHER_CTX *crowd[CROWD];
    const size_t before = held_bytes;
    struct footprint footprint = {0};
    bool works = true;
    int length = 0;

    for (size_t i = 0; i < count; i++) {
        crowd[i] = EVP_CIPHER_CTX_new();
        works &= EVP_CipherInit_ex2(crowd[i], cipher, NULL, NULL, direction == ENCRYPT, NULL) == 1;
    }
    footprint.without_key = held_bytes - before;
    for (size_t i = 0; i < count; i++)
        works &= EVP_CipherInit_ex2(crowd[i], NULL, envelope->key, envelope->iv, -1, NULL) == 1;
    footprint.when_new = held_bytes - before;
    for (size_t i = 0; i < count; i++)
        works &= EVP_CipherUpdate(crowd[i], text, &length, text, (int)size) == 1;
    footprint.when_used = held_bytes - before;
    for (size_t i = 0; i < count; i++)
        EVP_CIPHER_CTX_free(crowd[i]);
    footprint.when_used -= held_bytes - before;
    /* OpenSSL's SIV modes fill the fetch cache when first used. */
    CHECK(works && (held_bytes == before || !has_kernel(cipher)), "%s fails or leaks",
          EVP_CIPHER_get0_name(cipher));
    return footprint;
}

/* The shortest call, of those tried, after which a context alone holds as much as after any. */
static size_t call_that_fills(const struct offer *offer, const struct envelope *envelope,
                              enum direction direction, size_t full_bytes)
{
    size_t size = longest_call(offer, direction);

    while (size >= 4 * MAX_BLOCK_BYTES &&
           crowd_footprint(offer->evp, envelope, direction, 1, size / 2).when_used == full_bytes)
        size /= 2;
    return size;
}

/* The quick run takes those with the least room to spare. */
static bool deserves_crowd(const struct offer *offer, enum direction direction,
                           size_t workspace_bytes)
{
    const bool is_quick = offer->algorithm->family == FAMILY_AES && direction == ENCRYPT &&
                          workspace_bytes > 0 &&
                          (offer->mode == AS_XTS ||
                           (offer->mode == AS_GCM && offer->setup->settings.disable == NULL));

    return (makes_every_crowd || is_quick) &&
           offer_is_novel(offer, 2 * workspace_bytes + direction);
}

/*
 * One context shows what each keeps, and the size of a workspace. The crowd shows that only a few
 * keep a workspace, which is the same code whatever the name.
 */
static void check_direction(const struct offer *offer, const EVP_CIPHER *stock,
                            enum direction direction)
{
    const struct envelope envelope = random_envelope(offer);
    const size_t size = longest_call(offer, direction);
    const struct footprint one = crowd_footprint(offer->evp, &envelope, direction, 1, size);
    const size_t workspace_bytes = one.when_used - one.without_key;
    const size_t stock_bytes = stock == NULL ? 0
                                             : crowd_footprint(stock, &envelope, direction,
                                                               STOCK_CROWD, smaller(size, KIB))
                                                       .when_used /
                                                   STOCK_CROWD;

    check_limit(offer->algorithm, offer->label,
                one.without_key + smaller(SHELF_COUNT * workspace_bytes, MAX_SHELVED_BYTES) / CROWD,
                stock_bytes);
    if (!deserves_crowd(offer, direction, workspace_bytes))
        return;

    const struct footprint crowd =
        crowd_footprint(offer->evp, &envelope, direction, CROWD,
                        call_that_fills(offer, &envelope, direction, one.when_used));

    check_limit(offer->algorithm, offer->label, crowd.when_new / CROWD, stock_bytes);
    check_limit(offer->algorithm, offer->label, crowd.when_used / CROWD, stock_bytes);
}

static void check_offer(const struct offer *offer)
{
    EVP_CIPHER *stock = try_fetch_cipher(stock_library(), offer->name, NULL);

    /* A sealing mode keeps the same either way, and would refuse this text as a forgery. */
    for (enum direction direction = 0; direction <= !is_sealing_mode(offer->mode); direction++)
        check_direction(offer, stock, direction);
    EVP_CIPHER_free(stock);
}

/* 0 if the library lacks it. */
static size_t digest_bytes(OSSL_LIB_CTX *library, const char *name, const char *query)
{
    EVP_MD *digest = EVP_MD_fetch(library, name, query);
    const size_t before = held_bytes;
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    const bool works = digest != NULL && EVP_DigestInit_ex2(context, digest, NULL) == 1 &&
                       EVP_DigestUpdate(context, text, LONGEST_CALL) == 1;
    const size_t bytes = works ? held_bytes - before : 0;

    CHECK(works || digest == NULL, "%s fails", name);
    EVP_MD_CTX_free(context);
    EVP_MD_free(digest);
    return bytes;
}

static size_t mac_bytes(OSSL_LIB_CTX *library, const struct algorithm *algorithm)
{
    const OSSL_PARAM params[] = {
        OSSL_PARAM_octet_string("iv", text, cipher_of(algorithm)->block_bytes), OSSL_PARAM_END};
    EVP_MAC *mac = EVP_MAC_fetch(library, first_name_of(algorithm), "provider=sliced");
    const size_t before = held_bytes;
    EVP_MAC_CTX *context = mac != NULL ? EVP_MAC_CTX_new(mac) : NULL;

    REQUIRE(context != NULL && EVP_MAC_init(context, text, algorithm->key_bytes, params) == 1 &&
                EVP_MAC_update(context, text, 4 * KIB) == 1,
            "%s fails", algorithm->names);

    const size_t bytes = held_bytes - before;

    EVP_MAC_CTX_free(context);
    EVP_MAC_free(mac);
    return bytes;
}

static void check_tier(const struct setup *setup)
{
    for_each_offer(setup, check_offer);
    for_each_sealer(setup, check_offer);
    for (size_t i = 0; i < ALGORITHM_COUNT; i++) {
        const struct algorithm *algorithm = &all_algorithms[i];
        const char *name = first_name_of(algorithm);

        if (algorithm->mode == MODE_F9)
            check_limit(algorithm, name, mac_bytes(setup->library, algorithm), 0);
        if (digest_of(algorithm) == NULL)
            continue;

        const size_t bytes = digest_bytes(setup->library, name, "provider=sliced");

        if (bytes > 0 || setup_requires_constant_time(setup))
            check_limit(algorithm, name, bytes, digest_bytes(stock_library(), name, NULL));
    }
}

int main(int argc, char **argv)
{
    makes_every_crowd = argc == 2 && strcmp(argv[1], "--every-crowd") == 0;
    REQUIRE(CRYPTO_set_mem_functions(allocate, reallocate, release) == 1,
            "cannot replace OpenSSL's allocator");
    for_each_tier(check_tier);
    for (enum limit_kind kind = 0; kind < LIMIT_KIND_COUNT; kind++)
        printf("%zu bytes of %zu: %s\n", closest[kind].bytes, closest[kind].limit,
               closest[kind].label);
    return check_summary();
}
