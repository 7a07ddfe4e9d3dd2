#include "kernels/gcm_trial.h"

#include <inttypes.h>
#include <stdio.h>

#include "kernels/crashes.h"
#include "kernels/powers.h"
#include "kernels/trampoline.h"
#include "modes/aead/gcm.h"
#include "support/check.h"
#include "support/fields.h"

struct gcm_trial gcm_trial_around(const struct trial *trial)
{
    const bool is_last = trial->first + trial->count == trial->stream->count;
    const size_t tail = is_last || one_in(2) ? 0 : random_below(GCM_BLOCK_BYTES);
    const uint64_t most_before = GCM_MAX_TEXT_BYTES / GCM_BLOCK_BYTES - trial->count - 1;
    const uint64_t positions[] = {0, random_below(1024), random_below(most_before), most_before};

    return (struct gcm_trial){
        .keyed = trial->keyed,
        .stream = trial->stream,
        .first = trial->first,
        .size = GCM_BLOCK_BYTES * trial->count + tail,
        .placement = trial->placement,
        .cache = trial->cache,
        .blocks_before = positions[random_below(COUNT_OF(positions))],
        .is_open = trial->first > 0 && one_in(2),
    };
}

/* The hash of the stream up to a byte. If it is open, its last block is only added. */
static void hash_up_to(uint8_t *hash, const struct stream *stream, size_t end, bool is_open)
{
    const size_t blocks = (is_open ? end - 1 : end) / GCM_BLOCK_BYTES;
    const size_t whole = GCM_BLOCK_BYTES * blocks;

    memcpy(hash, stream->hashes[blocks], GCM_BLOCK_BYTES);
    exclusive_or(hash, hash, stream->out + whole, end - whole);
}

/* What is left of an unfinished block's keystream. */
static void keystream_from(uint8_t *block, const struct stream *stream, size_t start)
{
    const size_t offset = start % GCM_BLOCK_BYTES;

    if (offset != 0)
        exclusive_or(block + offset, stream->in + start, stream->out + start,
                     GCM_BLOCK_BYTES - offset);
}

static size_t start_of(const struct gcm_trial *trial)
{
    return GCM_BLOCK_BYTES * trial->first + trial->offset;
}

/* Whatever the contract leaves open is junk. */
static void make_message(struct gcm_message *message, const struct gcm_trial *trial)
{
    uint8_t *counted = message->first_counter + GCM_BLOCK_BYTES - 4;

    random_fill(message, sizeof *message);
    memcpy(message->first_counter, trial->stream->states[trial->first], GCM_BLOCK_BYTES);
    store_be32(counted, load_be32(counted) - (uint32_t)trial->blocks_before - 1);
    hash_up_to(message->hash, trial->stream, start_of(trial), trial->is_open);
    *(trial->call == GCM_AAD_FRAGMENT ? &message->aad_bytes : &message->text_bytes) =
        GCM_BLOCK_BYTES * trial->blocks_before + trial->offset + trial->size;
    message->is_open = trial->is_open ? 1 + random_below(GCM_BLOCK_BYTES - 1) : 0;
    message->counter_is_public = trial->cache != NULL;
}

static const char *inspect_message(const struct gcm_message *message, struct gcm_message expected,
                                   const struct gcm_trial *trial)
{
    const size_t end = start_of(trial) + trial->size;

    if (end % GCM_BLOCK_BYTES != 0 && message->is_open == 0)
        return "an unfinished block is not marked open";
    hash_up_to(expected.hash, trial->stream, end, message->is_open != 0);
    if (memcmp(message->hash, expected.hash, GCM_BLOCK_BYTES) != 0)
        return "wrong hash";
    expected.run = message->run;
    if (trial->call != GCM_AAD_FRAGMENT)
        keystream_from(expected.run.keystream, trial->stream, end);
    if (memcmp(message->run.keystream, expected.run.keystream, GCM_BLOCK_BYTES) != 0)
        return "wrong keystream for the next call";
    if (memcmp(message->first_counter, expected.first_counter, GCM_BLOCK_BYTES) != 0 ||
        message->aad_bytes != expected.aad_bytes || message->text_bytes != expected.text_bytes ||
        message->counter_is_public != expected.counter_is_public)
        return "a write to what is the caller's in the message";
    return NULL;
}

struct gcm_places gcm_places_for(const struct keyed_kernel *keyed, const uint8_t *h, size_t blocks,
                                 enum edge edge)
{
    static struct guarded key_arena;
    static struct guarded message_arena;
    const struct gcm_kernel *gcm = keyed->gcm;

    if (key_arena.start == NULL) {
        key_arena = guarded_new(sizeof(struct gcm_key));
        message_arena = guarded_new(sizeof(struct gcm_message));
    }

    const struct gcm_places places = {
        (void *)place_at(key_arena, edge, sizeof *places.key),
        (void *)place_at(message_arena, edge, round_up(sizeof *places.message, 16)),
    };

    memset(places.key, 0x3c, sizeof *places.key);
    places.key->cipher.storage = (uint8_t *)keyed->keys[ENCRYPT][edge];
    places.key->hash.table =
        *powers_from(any_maker_for(gcm->traits.needs), h, blocks, gcm->powers, edge, AT_ONCE);
    return places;
}

static const char *describe(const void *subject)
{
    static const char *const calls[] = {"", "a fragment's ", "AAD before "};
    static char text[256];
    const struct gcm_trial *trial = subject;
    const struct keyed_kernel *keyed = trial->keyed;

    snprintf(text, sizeof text,
             "%s, %zu-byte key, %s%s, %zu bytes from block %" PRIu64 " and byte %zu%s, %s, "
             "counter ending %08" PRIx32,
             keyed->gcm->traits.name, keyed->key_bytes,
             trial->cache != NULL ? "caching " : calls[trial->call],
             keyed->gcm_direction == ENCRYPT ? "encryption" : "decryption", trial->size,
             trial->blocks_before, trial->offset, trial->is_open ? ", open" : "",
             placement_name(trial->placement), load_be32(trial->stream->states[trial->first] + 12));
    return text;
}

static gcm_fn *function_for(const struct gcm_trial *trial)
{
    const struct gcm_kernel *gcm = trial->keyed->gcm;
    const enum direction direction = trial->keyed->gcm_direction;

    if (trial->call != GCM_TEXT)
        return trial->call == GCM_AAD_FRAGMENT ? gcm->hash_fragment
                                               : gcm->crypt_fragment[direction];
    return (trial->cache != NULL ? gcm->crypt_caching : gcm->crypt)[direction];
}

const char *gcm_trial_run(const struct gcm_trial *trial)
{
    const struct keyed_kernel *keyed = trial->keyed;
    const struct stream *stream = trial->stream;
    const enum direction direction = keyed->gcm_direction;
    const size_t start = start_of(trial);
    const uint8_t *texts[] = {(trial->call == GCM_AAD_FRAGMENT ? stream->out : stream->in) + start,
                              stream->out + start};
    const struct exchange exchange = {texts[direction == DECRYPT], texts[direction == ENCRYPT],
                                      trial->size, .block_bytes = GCM_BLOCK_BYTES};
    const size_t blocks = (trial->offset + trial->size) / GCM_BLOCK_BYTES;
    const struct gcm_places places =
        gcm_places_for(keyed, stream->h, blocks > 0 ? blocks : 1, edge_of(trial->placement));
    const struct ghash_table table = places.key->hash.table;
    const struct buffers at = place_buffers(trial->placement, &exchange);
    gcm_fn *crypt = function_for(trial);
    struct gcm_message before;

    make_message(&before, trial);
    *places.message = before;
    note_running(describe, trial);

    const char *complaint =
        CALL_KERNEL(crypt, places.key, places.message, at.out, at.in, trial->size, trial->cache);

    note_running(describe, NULL);
    if (complaint == NULL)
        complaint = inspect_buffers();
    if (complaint == NULL && memcmp(&table, &places.key->hash.table, sizeof table) != 0)
        complaint = "a write to the key";
    return complaint != NULL ? complaint : inspect_message(places.message, before, trial);
}

bool gcm_trial_check(const struct gcm_trial *trial)
{
    const char *complaint = gcm_trial_run(trial);

    return CHECK(complaint == NULL, "%s: %s", describe(trial), complaint);
}
