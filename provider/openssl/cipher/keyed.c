#include "openssl/cipher/keyed.h"

static size_t first_storage_bytes(const struct offer *offer)
{
    const bool deciphers = offer->routes[DECRYPT]->direction != offer->routes[ENCRYPT]->direction;

    return deciphers && !keeps_one_schedule(offer) ? offer->plan->storage_bytes
                                                   : offer->plan->encrypting_storage_bytes;
}

/* A second key only ever encrypts. */
static size_t second_storage_bytes(const struct offer *offer, bool has_two_keys)
{
    return has_two_keys ? offer->plan->encrypting_storage_bytes : 0;
}

static size_t bytes_in_use(const struct keyed_context *context)
{
    return context->first_storage_at + cipher_key_bytes_in_use(&context->keys.first);
}

void *keyed_context_new(const struct offer *offer, size_t size, bool has_two_keys)
{
    const size_t second_at = round_up(size, CACHE_LINE);
    const size_t first_at = second_at + second_storage_bytes(offer, has_two_keys);
    uint8_t *memory = host_allocate(offer->host, first_at + first_storage_bytes(offer));
    struct keyed_context *context = (void *)memory;

    if (memory == NULL)
        return NULL;
    memset(memory, 0, second_at);
    context->offer = offer;
    context->first_storage_at = (uint32_t)first_at;
    context->has_two_keys = has_two_keys;
    cipher_key_init(&context->keys.first, offer->plan, memory + first_at);
    if (has_two_keys)
        cipher_key_init(&context->keys.second, offer->plan, memory + second_at);
    return context;
}

void *keyed_context_copy(void *context)
{
    const struct keyed_context *original = context;
    const struct offer *offer = original->offer;
    const size_t first_at = original->first_storage_at;
    uint8_t *memory = host_allocate(offer->host, first_at + first_storage_bytes(offer));
    struct keyed_context *copy = (void *)memory;

    if (memory == NULL)
        return NULL;
    memcpy(memory, original, bytes_in_use(original));
    cipher_key_adopt(&copy->keys.first, &original->keys.first, memory + first_at);
    if (original->has_two_keys)
        cipher_key_adopt(&copy->keys.second, &original->keys.second,
                         memory + first_at - second_storage_bytes(offer, true));
    wipe_registers();
    return copy;
}

void keyed_context_free(void *context)
{
    struct keyed_context *keyed = context;

    if (keyed == NULL)
        return;

    const struct allocator *allocator = &keyed->offer->host->allocator;

    cipher_key_drop_workspace(&keyed->keys.first);
    if (keyed->has_two_keys)
        cipher_key_drop_workspace(&keyed->keys.second);
    wipe(keyed, bytes_in_use(keyed));
    release_aligned(allocator, keyed);
}
