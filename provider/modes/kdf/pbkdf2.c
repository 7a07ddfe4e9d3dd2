#include "modes/kdf/pbkdf2.h"

#include "core/words.h"

void pbkdf2_absorb_input(struct hmac *salted, const struct digest *digest,
                         const struct digest_kernel *kernel, const struct pbkdf2_input *input)
{
    hmac_set_key(salted, digest, kernel, input->password, input->password_bytes);
    if (input->salt_bytes > 0)
        hash_update(&salted->hash, input->salt, input->salt_bytes);
}

void pbkdf2_start_chain(struct hmac_chain *chain, const struct hmac *salted, size_t block)
{
    struct hmac hmac = *salted;
    uint8_t number[4];

    store_be32(number, (uint32_t)(block + 1));
    hash_update(&hmac.hash, number, sizeof number);
    memset(chain->latest, 0, sizeof chain->latest);
    hmac_finish(&hmac, chain->latest);
    memcpy(chain->sum, chain->latest, sizeof chain->sum);
    chain->pads = hmac.pads;
    hmac_wipe(&hmac);
}

void pbkdf2_make_padding(struct hmac_padding *padding, const struct digest *digest)
{
    *padding = (struct hmac_padding){0};
    memset(padding->kept, 0xff, digest->digest_bytes);
    padding->block[digest->digest_bytes] = 0x80;
    store_be64(padding->block + digest->block_bytes - 8,
               8 * (digest->block_bytes + digest->digest_bytes));
}

static void iterate_by_messages(const struct digest *digest, const struct digest_kernel *kernel,
                                struct hmac_chain *chain, size_t count)
{
    struct hmac hmac = {.pads = chain->pads};

    hash_start(&hmac.hash, digest, kernel);
    for (; count > 0; count--) {
        hmac_restart(&hmac);
        hash_update(&hmac.hash, chain->latest, digest->digest_bytes);
        hmac_finish(&hmac, chain->latest);
        xor_bytes(chain->sum, chain->sum, chain->latest, sizeof chain->sum);
    }
    hmac_wipe(&hmac);
}

void pbkdf2_iterate(const struct digest *digest, const struct digest_kernel *kernel,
                    struct hmac_chain *chain, size_t count)
{
    if (kernel->iterate == NULL) {
        iterate_by_messages(digest, kernel, chain, count);
    } else if (count > 0) {
        struct hmac_padding padding;

        pbkdf2_make_padding(&padding, digest);
        kernel->iterate(&padding, chain, count);
    }
}

void pbkdf2_derive(const struct digest *digest, const struct digest_kernel *kernel,
                   const struct pbkdf2_input *input, uint8_t *out, size_t out_bytes)
{
    struct hmac salted;
    struct hmac_chain chain;

    pbkdf2_absorb_input(&salted, digest, kernel, input);
    for (size_t block = 0; out_bytes > 0; block++) {
        const size_t size = smaller(out_bytes, digest->digest_bytes);

        pbkdf2_start_chain(&chain, &salted, block);
        pbkdf2_iterate(digest, kernel, &chain, input->iterations - 1);
        memcpy(out, chain.sum, size);
        out += size;
        out_bytes -= size;
    }
    wipe(&chain, sizeof chain);
    hmac_wipe(&salted);
    wipe_stack();
}
