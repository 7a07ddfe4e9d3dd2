/*
 * The grounds for docs/differences.md. Each call is made on our cipher and on OpenSSL's own, in a
 * child process and against guard pages. We may differ only where OpenSSL does not get it right.
 */
#include <openssl/core_names.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/bytes.h"
#include "evp/peers/oracle.h"
#include "evp/support/direct.h"
#include "evp/support/tls.h"
#include "evp/support/twin.h"
#include "support/check.h"
#include "support/guard.h"

enum {
    TEXT_BYTES = 64,
    FIRST_VERDICT_STATUS = 40,
};

enum verdict {
    RIGHT,
    REFUSED,
    GARBAGE,
    STRAYED, /* outside its buffer, without a fault */
    CRASHED,
    VERDICT_COUNT,
};

static const char *const verdict_names[VERDICT_COUNT] = {"right", "refused", "garbage", "strayed",
                                                         "crashed"};

static const struct offer *offer;
static struct envelope envelope;
static uint8_t plain[TEXT_BYTES];
static uint8_t sealed[TEXT_BYTES];
static struct guarded input, output;
static struct twin_side side;
static EVP_MD *digest;

/* A step on the way to the hazard. */
static void step(struct call call)
{
    REQUIRE(side_call(&side, call)->succeeded, "%s refuses a call of kind %d", offer->name,
            call.kind);
}

static void start(int encrypting)
{
    step((struct call){CALL_RESET, envelope.key, envelope.iv, .number = encrypting});
}

static void set_number(const char *name, unsigned value)
{
    step((struct call){CALL_SET, .param = OSSL_PARAM_uint(name, &value)});
}

static enum verdict verdict_on(bool succeeded, bool is_right)
{
    return !succeeded ? REFUSED : is_right ? RIGHT : GARBAGE;
}

static enum verdict should_give(struct call call, const uint8_t *right, size_t size)
{
    const struct outcome *outcome = side_call(&side, call);

    return verdict_on(outcome->succeeded, memcmp(outcome->bytes, right, size) == 0);
}

/* For a call that has no right bytes to give: to get through it unharmed is enough. */
static enum verdict should_survive_update(uint8_t *out, const uint8_t *in, int size)
{
    int length = 0;

    return verdict_on(EVP_CipherUpdate(side.context, out, &length, in, size) == 1, true);
}

static const uint8_t *at_end(const uint8_t *bytes, size_t size)
{
    return memcpy(input.end - size, bytes, size);
}

static enum verdict turn_without_key(int encrypting)
{
    start(!encrypting);
    step((struct call){CALL_INIT, .iv = envelope.iv, .number = encrypting});
    step((struct call){CALL_PADDING, .number = 0});
    return should_give(
        (struct call){CALL_UPDATE, .data = encrypting ? plain : sealed, .size = TEXT_BYTES},
        encrypting ? sealed : plain, TEXT_BYTES);
}

static enum verdict turn_to_encrypt(void)
{
    return turn_without_key(1);
}

static enum verdict turn_to_decrypt(void)
{
    return turn_without_key(0);
}

static enum verdict write_to_null(void)
{
    start(1);
    return should_survive_update(NULL, plain, TEXT_BYTES);
}

static enum verdict read_from_null(void)
{
    start(1);
    return should_survive_update(output.start, NULL, TEXT_BYTES);
}

static enum verdict run_part_of_block(int encrypting)
{
    const size_t block = offer->cipher->block_bytes;
    uint8_t *out = output.end - (block + 1);

    start(encrypting);
    out[block] = plain[block];

    const int status = EVP_Cipher(side.context, out, at_end(encrypting ? plain : sealed, block + 1),
                                  (unsigned)block + 1);
    const bool left_in_the_clear = encrypting && out[block] == plain[block];

    return verdict_on(status > 0,
                      memcmp(out, encrypting ? sealed : plain, block) == 0 && !left_in_the_clear);
}

static enum verdict encrypt_part_of_block(void)
{
    return run_part_of_block(1);
}

static enum verdict decrypt_part_of_block(void)
{
    return run_part_of_block(0);
}

static enum verdict go_on_after_bad_padding(void)
{
    const size_t block = offer->cipher->block_bytes;

    start(0);
    step((struct call){CALL_UPDATE, .data = sealed, .size = TEXT_BYTES});
    REQUIRE(!side_call(&side, (struct call){.kind = CALL_FINAL})->succeeded, "good padding");
    step((struct call){CALL_PADDING, .number = 0});

    const struct outcome *last = side_call(&side, (struct call){.kind = CALL_FINAL});

    return verdict_on(last->length > 0,
                      memcmp(last->bytes, plain + TEXT_BYTES - block, block) == 0);
}

/* To go on with the message would be right, and so would starting it again. */
static enum verdict rekey_in_message(void)
{
    const size_t half = TEXT_BYTES / 2;

    start(1);
    step((struct call){CALL_UPDATE, .data = plain, .size = half});
    step((struct call){CALL_INIT, envelope.key, .number = KEEP_DIRECTION});

    const enum verdict verdict = should_give(
        (struct call){CALL_UPDATE, .data = plain + half, .size = half}, sealed + half, half);

    for (size_t i = 0; i < half; i++)
        side.last.bytes[i] ^= plain[half + i] ^ plain[i];
    return verdict == GARBAGE && memcmp(side.last.bytes, sealed, half) == 0 ? RIGHT : verdict;
}

static enum verdict split_aad_by_empty_text(void)
{
    struct envelope whole = envelope;
    uint8_t text[TEXT_BYTES];
    const size_t half = MAX_BLOCK_BYTES / 2;

    whole.aad_bytes = 2 * half;
    random_fill(whole.aad, whole.aad_bytes);
    oracle_encrypt(offer, &whole, text, plain, TEXT_BYTES);
    start(1);
    step((struct call){CALL_AAD, .data = whole.aad, .size = half});
    side_call(&side, (struct call){CALL_ONE_SHOT, .data = plain});
    step((struct call){CALL_AAD, .data = whole.aad + half, .size = half});
    step((struct call){CALL_UPDATE, .data = plain, .size = TEXT_BYTES});
    step((struct call){.kind = CALL_FINAL});
    return should_give(control_call(EVP_CTRL_AEAD_GET_TAG, FULL_TAG_BYTES, plain), whole.tag,
                       FULL_TAG_BYTES);
}

static enum verdict read_tag_of_record(void)
{
    static const uint8_t header[FULL_TAG_BYTES] = {[12] = TEXT_BYTES - FULL_TAG_BYTES};
    uint8_t tag[FULL_TAG_BYTES];

    start(1);
    step(control_call(EVP_CTRL_GCM_SET_IV_FIXED, -1, envelope.iv));
    step(control_call(EVP_CTRL_AEAD_TLS1_AAD, HEADER_BYTES, header));
    step((struct call){CALL_UPDATE, .data = plain, .size = TEXT_BYTES, .in_place = true});
    memcpy(tag, side.last.bytes + TEXT_BYTES - sizeof tag, sizeof tag);
    return should_give(control_call(EVP_CTRL_AEAD_GET_TAG, sizeof tag, plain), tag, sizeof tag);
}

static const uint8_t *pointer_to(const char *name)
{
    void *pointer = NULL;
    OSSL_PARAM params[] = {OSSL_PARAM_octet_ptr(name, &pointer, MOST_IV_BYTES), OSSL_PARAM_END};

    REQUIRE(EVP_CIPHER_CTX_get_params(side.context, params) == 1 && pointer != NULL,
            "%s does not point to its %s", offer->name, name);
    return pointer;
}

static enum verdict count_past_short_iv(void)
{
    uint8_t iv[MAX_BLOCK_BYTES];

    memset(iv, 0xff, sizeof iv);
    start(1);
    step(control_call(EVP_CTRL_AEAD_SET_IVLEN, NONCE_BYTES - 1, NULL));
    step(control_call(EVP_CTRL_GCM_SET_IV_FIXED, -1, iv));

    const uint8_t *before_iv = pointer_to(OSSL_CIPHER_PARAM_IV) - 1;
    const uint8_t carried = (uint8_t)(*before_iv + 1);

    if (!side_call(&side, control_call(EVP_CTRL_GCM_IV_GEN, NONCE_BYTES - 1, iv))->succeeded)
        return REFUSED;
    return *before_iv == carried ? STRAYED : RIGHT;
}

static enum verdict give_long_nonce(void)
{
    start(0);
    step(control_call(EVP_CTRL_GCM_SET_IV_FIXED, -1, envelope.iv));

    const uint8_t *before_iv = pointer_to(OSSL_CIPHER_PARAM_IV) - 1;
    const uint8_t nonce[MAX_BLOCK_BYTES] = {*before_iv ^ 0x80};
    const struct call call = control_call(EVP_CTRL_GCM_SET_IV_INV, (int)offer->iv_bytes + 1, nonce);

    if (!side_call(&side, call)->succeeded)
        return REFUSED;
    return *before_iv == nonce[0] ? STRAYED : RIGHT;
}

static enum verdict open_empty_record(void)
{
    start(0);
    set_number(OSSL_CIPHER_PARAM_TLS_VERSION, TLS_1_2);
    return should_survive_update(output.start, output.start, 0);
}

static enum verdict open_record_in_bits(void)
{
    const size_t size = TEXT_BYTES / 8;
    uint8_t *record = output.end - size;

    start(0);
    set_number(OSSL_CIPHER_PARAM_USE_BITS, 1);
    set_number(OSSL_CIPHER_PARAM_TLS_VERSION, TLS_1_2);
    set_number(OSSL_CIPHER_PARAM_TLS_MAC_SIZE, 1);
    if (should_survive_update(record, record, TEXT_BYTES) == REFUSED)
        return REFUSED;
    return (uintptr_t)pointer_to(OSSL_CIPHER_PARAM_TLS_MAC) >= (uintptr_t)output.end ? STRAYED
                                                                                     : RIGHT;
}

static enum verdict use_copy_without_key(void)
{
    step((struct call){CALL_RESET, .iv = envelope.iv, .number = 1});
    step((struct call){.kind = CALL_COPY});
    return should_survive_update(output.start, plain, TEXT_BYTES);
}

static bool answers(OSSL_PARAM param)
{
    return EVP_CIPHER_CTX_get_params(side.context, (OSSL_PARAM[]){param, OSSL_PARAM_END}) == 1;
}

static enum verdict draw_key_into_too_little(void)
{
    const size_t room = offer->key_bytes - 1;

    start(1);
    return verdict_on(
        answers((OSSL_PARAM)OSSL_PARAM_octet_string("randkey", output.end - room, room)), true);
}

static enum verdict draw_key_into_pointer(void)
{
    const volatile uint8_t **pointer = (void *)(output.end - sizeof *pointer);

    start(1);
    if (!answers((OSSL_PARAM)OSSL_PARAM_octet_ptr("randkey", (void *)pointer, offer->key_bytes)))
        return REFUSED;
    return verdict_on(true, __builtin_parity(**pointer));
}

/* EVP cannot make this call. */
static enum verdict give_empty_key(void)
{
    const struct direct direct = direct_functions(side.cipher);
    void *context = direct.new_context(direct.provider);

    return verdict_on(direct.init[ENCRYPT](context, input.end, 0, NULL, 0, NULL) == 1, true);
}

/* To start at this block would be right, and so would starting at the next. */
static enum verdict give_offset_past_block(void)
{
    unsigned offset = (unsigned)offer->cipher->block_bytes;

    start(1);
    if (!side_call(&side, (struct call){CALL_SET, .param = OSSL_PARAM_uint("num", &offset)})
             ->succeeded)
        return REFUSED;
    step((struct call){CALL_UPDATE, .data = plain, .size = offset});
    for (size_t i = 0; i < offset; i++)
        side.last.bytes[offset + i] = side.last.bytes[i] ^ plain[i] ^ plain[offset + i];
    return verdict_on(true, memcmp(side.last.bytes, sealed, offset) == 0 ||
                                memcmp(side.last.bytes + offset, sealed + offset, offset) == 0);
}

static enum verdict count_in_bits(void)
{
    const size_t size = TEXT_BYTES / 8;
    uint8_t *out = output.end - size;

    start(1);
    set_number(OSSL_CIPHER_PARAM_USE_BITS, 1);

    const bool succeeded = should_survive_update(out, at_end(plain, size), TEXT_BYTES) == RIGHT;

    return verdict_on(succeeded, memcmp(out, sealed, size) == 0);
}

static EVP_MD_CTX *started_digest(void)
{
    EVP_MD_CTX *context = EVP_MD_CTX_new();

    REQUIRE(EVP_DigestInit_ex2(context, digest, NULL) == 1 &&
                EVP_DigestUpdate(context, plain, 3) == 1,
            "%s does not start", EVP_MD_get0_name(digest));
    return context;
}

static enum verdict hash_from_null(void)
{
    return verdict_on(EVP_DigestUpdate(started_digest(), NULL, TEXT_BYTES) == 1, true);
}

static enum verdict finish_digest_twice(void)
{
    EVP_MD_CTX *context = started_digest();
    uint8_t digests[2][EVP_MAX_MD_SIZE] = {0};

    REQUIRE(EVP_DigestFinal_ex(context, digests[0], NULL) == 1, "no digest");

    const bool succeeded = EVP_DigestFinal_ex(context, digests[1], NULL) == 1;

    return verdict_on(succeeded, memcmp(digests[0], digests[1], sizeof digests[0]) == 0);
}

#define IN(mode) (1U << (mode))

enum {
    IN_BLOCKS = IN(AS_ECB) | IN(AS_CBC),
    IN_STREAMS = IN(AS_CTR) | IN(AS_CFB) | IN(AS_OFB),
    IN_CLASSIC = IN_BLOCKS | IN_STREAMS | IN(AS_CFB8) | IN(AS_CFB1) | IN(AS_XTS),
};

static struct hazard {
    const char *title;
    enum verdict (*attempt)(void);
    unsigned modes; /* none for a digest's */
    enum verdict ours;
    unsigned quirk; /* that an algorithm must have, if any */
    const char *only_name;
    size_t stock_verdicts[VERDICT_COUNT];
} hazards[] = {
    {"turning to encrypt", turn_to_encrypt, IN_CLASSIC, REFUSED, .quirk = QUIRK_ONE_WAY_KEY},
    {"turning to decrypt", turn_to_decrypt, IN_CLASSIC, REFUSED, .quirk = QUIRK_ONE_WAY_KEY},
    {"NULL output", write_to_null, IN_CLASSIC, .ours = REFUSED},
    {"NULL input", read_from_null, IN_CLASSIC, .ours = REFUSED},
    {"encrypting part of a block", encrypt_part_of_block, IN(AS_CBC), .ours = REFUSED},
    {"decrypting part of a block", decrypt_part_of_block, IN(AS_CBC), .ours = RIGHT},
    {"going on after bad padding", go_on_after_bad_padding, IN_BLOCKS, .ours = REFUSED},
    {"a new key in a message", rekey_in_message, IN(AS_GCM), .ours = REFUSED},
    {"empty text within the AAD", split_aad_by_empty_text, IN(AS_GCM), .ours = RIGHT},
    {"a record's tag", read_tag_of_record, IN(AS_GCM), .ours = REFUSED},
    {"counting past a short IV", count_past_short_iv, IN(AS_GCM), .ours = REFUSED},
    {"a nonce longer than the IV", give_long_nonce, IN(AS_GCM), .ours = REFUSED},
    {"an empty record", open_empty_record, IN_BLOCKS, .ours = REFUSED},
    {"a record in bits", open_record_in_bits, IN(AS_CFB1), .ours = REFUSED},
    {"a copy without a key", use_copy_without_key, IN(AS_XTS), .ours = REFUSED},
    {"too little room for a key", draw_key_into_too_little, IN_CLASSIC, REFUSED,
     .quirk = QUIRK_DES},
    {"a pointer for a key", draw_key_into_pointer, IN_CLASSIC, REFUSED, .quirk = QUIRK_DES},
    {"an empty key", give_empty_key, IN_CLASSIC, REFUSED, .quirk = QUIRK_ANY_KEY_LENGTH},
    {"an offset past the block", give_offset_past_block, IN_STREAMS, .ours = REFUSED},
    {"a length in bits", count_in_bits, IN(AS_CFB1), RIGHT, .only_name = "DES-CFB1"},
    {"hashing from NULL", hash_from_null, .ours = REFUSED},
    {"a digest's second final", finish_digest_twice, .ours = REFUSED},
};

static void report_crash(int signal_number)
{
    (void)signal_number;
    _exit(FIRST_VERDICT_STATUS + CRASHED);
}

static enum verdict attempt_in_child(const struct hazard *hazard, const char *name)
{
    int status = 0;

    fflush(stdout);
    const pid_t child = fork();

    if (child == 0) {
        signal(SIGSEGV, report_crash);
        signal(SIGBUS, report_crash);
        side.context = EVP_CIPHER_CTX_new();
        _exit(FIRST_VERDICT_STATUS + (int)hazard->attempt());
    }
    REQUIRE(child > 0 && waitpid(child, &status, 0) == child && WIFEXITED(status) &&
                (unsigned)(WEXITSTATUS(status) - FIRST_VERDICT_STATUS) < VERDICT_COUNT,
            "%s: %s ends with status %#x", name, hazard->title, (unsigned)status);
    return (enum verdict)(WEXITSTATUS(status) - FIRST_VERDICT_STATUS);
}

static void judge(struct hazard *hazard, const char *name, enum verdict ours, enum verdict stock)
{
    CHECK(ours == hazard->ours, "%s: %s is %s", name, hazard->title, verdict_names[ours]);
    CHECK(stock != RIGHT || hazard->only_name != NULL, "%s: OpenSSL gets %s right", name,
          hazard->title);
    hazard->stock_verdicts[stock]++;
}

static bool concerns_offer(const struct hazard *hazard)
{
    return (hazard->modes & IN(offer->mode)) != 0 &&
           (hazard->quirk & ~offer->algorithm->quirks) == 0 &&
           (hazard->only_name == NULL || strcmp(hazard->only_name, offer->name) == 0);
}

static void check_cipher(const struct offer *next)
{
    EVP_CIPHER *stock = try_fetch_cipher(stock_library(), next->name, NULL);

    if (stock == NULL)
        return;
    offer = next;
    envelope = random_envelope(offer);
    oracle_encrypt(offer, &envelope, sealed, plain, TEXT_BYTES);
    for (struct hazard *hazard = hazards; hazard < hazards + COUNT_OF(hazards); hazard++) {
        if (!concerns_offer(hazard))
            continue;
        side.cipher = offer->evp;

        const enum verdict ours = attempt_in_child(hazard, offer->label);

        side.cipher = stock;
        judge(hazard, offer->name, ours, attempt_in_child(hazard, offer->name));
    }
    EVP_CIPHER_free(stock);
}

static void check_digest(const struct setup *setup, const char *name)
{
    EVP_MD *our_digest = EVP_MD_fetch(setup->library, name, "provider=sliced");
    EVP_MD *stock = EVP_MD_fetch(stock_library(), name, NULL);

    REQUIRE(our_digest != NULL, "%s is not served", name);
    for (struct hazard *hazard = hazards; hazard < hazards + COUNT_OF(hazards); hazard++) {
        if (hazard->modes != 0 || stock == NULL)
            continue;
        digest = our_digest;

        const enum verdict ours = attempt_in_child(hazard, name);

        digest = stock;
        judge(hazard, name, ours, attempt_in_child(hazard, name));
    }
    EVP_MD_free(our_digest);
    EVP_MD_free(stock);
}

static void print_verdicts(const struct hazard *hazard)
{
    size_t attempts = 0;

    printf("%s, in OpenSSL:", hazard->title);
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        attempts += hazard->stock_verdicts[verdict];
        if (hazard->stock_verdicts[verdict] > 0)
            printf(" %zu %s", hazard->stock_verdicts[verdict], verdict_names[verdict]);
    }
    putchar('\n');
    if (attempts == 0)
        skip("%s: this OpenSSL has no cipher that it concerns", hazard->title);
}

int main(void)
{
    struct setup required = setup_open((struct setup_settings){.constant_time = "required"});

    input = guarded_new(TEXT_BYTES);
    output = guarded_new(TEXT_BYTES);
    random_fill(plain, sizeof plain);
    plain[TEXT_BYTES - 1] = 0; /* never good padding */
    for_each_name(check_cipher);
    for (size_t i = 0; i < ALGORITHM_COUNT; i++)
        if (digest_of(&all_algorithms[i]) != NULL)
            check_digest(&required, first_name_of(&all_algorithms[i]));
    for (size_t i = 0; i < COUNT_OF(hazards); i++)
        print_verdicts(&hazards[i]);
    setup_close(&required);
    return check_summary();
}
