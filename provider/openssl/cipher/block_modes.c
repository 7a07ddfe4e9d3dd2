/* ECB and CBC: whole blocks, their padding, and TLS's records. */
#include <openssl/evp.h>

#include "modes/overlap.h"
#include "openssl/cipher/classic.h"

static void run_whole_blocks(struct classic_context *context, uint8_t *out, const uint8_t *in,
                             size_t size)
{
    struct keyed_context *common = &context->common;

    if (size > 0)
        run_route(&common->keys.first, keyed_context_route(common), out, in,
                  whole_blocks(size, common->offer->block_bytes), context->stream.iv);
}

/* With a TLS version set, each update is one record, in place. */
static bool run_record(struct classic_context *context, uint8_t *record, size_t *out_size,
                       size_t room, const uint8_t *in, size_t size)
{
    const struct keyed_context *common = &context->common;
    const size_t block_bytes = common->offer->block_bytes;
    const size_t padding = common->direction == ENCRYPT ? block_bytes - size % block_bytes : 0;

    if (in == NULL || in != record || !context->padding || room < size || room - size < padding ||
        (size + padding) % block_bytes != 0)
        return CONTEXT_FAIL(common, PROV_R_CIPHER_OPERATION_FAILED);
    if (!classic_check_direction(context))
        return false;
    if (common->direction == ENCRYPT)
        tls_cbc_pad(&context->tls, record + size, padding);
    run_whole_blocks(context, record, record, size + padding);
    *out_size = size + padding;
    if (common->direction == DECRYPT &&
        !tls_cbc_unpad(&context->tls, context->common.spare_room, block_bytes, record, out_size))
        return CONTEXT_FAIL(common, PROV_R_CIPHER_OPERATION_FAILED);
    return true;
}

static inline size_t released_by(const struct classic_context *context, size_t size)
{
    return blocks_released(&context->buffer, context->common.offer->block_bytes, size,
                           context->padding && context->common.direction == DECRYPT);
}

__attribute__((noinline)) static int update_in_full(struct classic_context *context, uint8_t *out,
                                                    size_t *outl, size_t outsize, const uint8_t *in,
                                                    size_t inl)
{
    struct keyed_context *common = &context->common;

    if (!context->is_plain && !classic_check_key(context))
        return false;
    if (context->tls.version != 0)
        return run_record(context, out, outl, outsize, in, inl);

    const size_t released = released_by(context, inl);

    if (outsize < released)
        return CONTEXT_FAIL(common, PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    if ((in == NULL && inl > 0) || (out == NULL && released > 0))
        return CONTEXT_FAIL_BECAUSE(common, PROV_R_CIPHER_OPERATION_FAILED, "a buffer is NULL");
    if (!context->is_plain && released > 0 && !classic_check_direction(context))
        return false;
    *outl = released;
    if (released > 0)
        blocks_crypt(&context->buffer, &common->keys.first, keyed_context_route(common),
                     context->stream.iv, out, released, in, inl);
    else if (inl > 0)
        blocks_hold(&context->buffer, in, inl);
    return true;
}

/* A few bytes, or a few blocks of AES, take no longer than the general case's bookkeeping. */
static int update(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                  const unsigned char *in, size_t inl)
{
    struct classic_context *context = cctx;
    struct keyed_context *common = &context->common;
    const size_t released = released_by(context, inl);

    classic_prefetch_keys(context);
    if (!context->is_plain || inl == 0 || in == NULL)
        return update_in_full(context, out, outl, outsize, in, inl);
    if (released == 0) {
        *outl = 0;
        blocks_hold(&context->buffer, in, inl);
        return true;
    }
    if (outsize < released || out == NULL)
        return update_in_full(context, out, outl, outsize, in, inl);
    *outl = released;
    if (context->buffer.size > 0 || overtakes_input(out, in, inl)) {
        blocks_crypt(&context->buffer, &common->keys.first, keyed_context_route(common),
                     context->stream.iv, out, released, in, inl);
        return true;
    }
    if (released < inl)
        blocks_hold(&context->buffer, in + released, inl - released);
    run_route(&common->keys.first, keyed_context_route(common), out, in,
              whole_blocks(released, context->common.offer->block_bytes), context->stream.iv);
    return true;
}

static bool encrypt_last_block(struct classic_context *context, uint8_t *out, size_t *out_size,
                               size_t room)
{
    const size_t block_bytes = context->common.offer->block_bytes;

    if (!context->padding)
        return CONTEXT_FAIL(&context->common, PROV_R_WRONG_FINAL_BLOCK_LENGTH);
    if (room < block_bytes || out == NULL)
        return CONTEXT_FAIL(&context->common, PROV_R_OUTPUT_BUFFER_TOO_SMALL);
    if (!context->is_plain && !classic_check_direction(context))
        return false;
    pkcs7_pad(&context->buffer, block_bytes);
    run_whole_blocks(context, out, waiting_block(&context->buffer), block_bytes);
    wipe(&context->buffer, sizeof context->buffer);
    *out_size = block_bytes;
    return true;
}

static bool decrypt_last_block(struct classic_context *context, uint8_t *out, size_t *out_size,
                               size_t room)
{
    const size_t block_bytes = context->common.offer->block_bytes;
    uint8_t *block = waiting_block(&context->buffer);
    uint32_t fault = 0;

    if (context->buffer.size != block_bytes)
        return CONTEXT_FAIL(&context->common, PROV_R_WRONG_FINAL_BLOCK_LENGTH);
    if (!context->is_plain && !classic_check_direction(context))
        return false;
    run_whole_blocks(context, block, block, block_bytes);

    const size_t padding = context->padding ? pkcs7_padding_bytes(block, block_bytes) : 0;
    const size_t size = block_bytes - padding;

    if (context->padding && padding == 0)
        fault = PROV_R_BAD_DECRYPT;
    else if (size > (out != NULL ? room : 0))
        fault = PROV_R_OUTPUT_BUFFER_TOO_SMALL;
    else if (size > 0)
        copy_short(out, block, size);
    wipe(&context->buffer, sizeof context->buffer);
    wipe_general_registers();
    if (fault != 0)
        return CONTEXT_FAIL(&context->common, fault);
    *out_size = size;
    return true;
}

static int final(void *cctx, unsigned char *out, size_t *outl, size_t outsize)
{
    struct classic_context *context = cctx;

    if (!context->is_plain && !classic_check_key(context))
        return false;
    if (context->tls.version != 0)
        return CONTEXT_FAIL(&context->common, PROV_R_CIPHER_OPERATION_FAILED);
    if (!context->padding && context->buffer.size == 0) {
        *outl = 0;
        return true;
    }
    return context->common.direction == ENCRYPT ? encrypt_last_block(context, out, outl, outsize)
                                                : decrypt_last_block(context, out, outl, outsize);
}

/*
 * Bytes after the last whole block are passed over, as in OpenSSL. But its CBC encryption pads
 * them, and writes beyond the length.
 */
int classic_run_whole_blocks(void *cctx, unsigned char *out, size_t *outl, size_t outsize,
                             const unsigned char *in, size_t inl)
{
    struct classic_context *context = cctx;
    const size_t size = inl & ~(context->common.offer->block_bytes - 1);

    if (!classic_check_key(context) || !classic_check_buffers(context, out, outsize, in, inl))
        return false;
    if (size < inl && keyed_context_route(&context->common)->operation == OP_CBC_ENCRYPT)
        return CONTEXT_FAIL(&context->common, PROV_R_WRONG_FINAL_BLOCK_LENGTH);
    if (!context->is_plain && size > 0 && !classic_check_direction(context))
        return false;
    if (size > 0)
        run_whole_blocks(context, out, input_for(out, in, size), size);
    *outl = inl;
    return true;
}

static const OSSL_DISPATCH functions[] = {
    DISPATCH(OSSL_FUNC_CIPHER_UPDATE, update),
    DISPATCH(OSSL_FUNC_CIPHER_FINAL, final),
    DISPATCH(OSSL_FUNC_CIPHER_CIPHER, classic_run_whole_blocks),
    {0},
};

const struct classic_mode ecb_mode = {
    CLASSIC_MODE,
    .evp_mode = EVP_CIPH_ECB_MODE,
    .operations = {OP_ECB_ENCRYPT, OP_ECB_DECRYPT},
    .takes_whole_blocks = true,
    .functions = functions,
};

const struct classic_mode cbc_mode = {
    CLASSIC_MODE,
    .evp_mode = EVP_CIPH_CBC_MODE,
    .operations = {OP_CBC_ENCRYPT, OP_CBC_DECRYPT},
    .takes_whole_blocks = true,
    .functions = functions,
};
