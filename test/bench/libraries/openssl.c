/* OpenSSL as a contestant, through EVP: its own providers, or ours. */
#include <stdlib.h>

#include "libraries/catalogue.h"
#include "libraries/evp.h"

struct session {
    const struct job *job;
    struct evp_method method;
    struct evp_context context;
    struct evp_message message;
};

static void close_session(void *opaque)
{
    struct session *session = opaque;

    evp_free(&session->context);
    evp_release(&session->method);
    free(session);
}

static void *open_session(const struct job *job)
{
    const enum kind kind = job->algorithm.kind;
    struct session *session = calloc(1, sizeof *session);

    if (session == NULL)
        return NULL;
    session->job = job;
    session->message.in_bytes = job->bytes;

    /* Padding would hold back the last block of a decryption. */
    if (evp_fetch(&session->method, &job->algorithm) &&
        evp_new(&session->context, &session->method, job->decrypt) &&
        (kind == KIND_MAC || kind == KIND_KDF || evp_start(&session->context, NULL, NULL)) &&
        (!job->decrypt || evp_stop_padding(&session->context)))
        return session;
    close_session(session);
    return NULL;
}

static bool run_message(struct session *session, const struct call *call)
{
    const struct job *job = session->job;
    struct evp_message *message = &session->message;
    size_t written = 0;

    message->in = call->data;
    message->out = call->data;
    message->tag = call->tag;
    return evp_start(&session->context, call->key, call->iv) &&
           evp_complete(&session->context, message, &written) &&
           (!job->algorithm.is_aead || written == job->bytes);
}

static bool run(void *opaque, const struct call *call)
{
    struct session *session = opaque;
    const struct job *job = session->job;
    const int bytes = (int)job->bytes;
    int written = 0;

    if (job->algorithm.kind != KIND_CIPHER || job->algorithm.is_aead)
        return run_message(session, call);
    if ((call->key != NULL || call->iv != NULL) &&
        !evp_start(&session->context, call->key, call->iv))
        return false;
    return crypto.EVP_CipherUpdate(session->context.handle, call->data, &written, call->data,
                                   bytes) &&
           written == bytes;
}

static bool name_kernel(void *opaque, char text[TEXT_SIZE])
{
    const struct session *session = opaque;

    return evp_name_kernel(&session->context, text, NULL);
}

const struct library openssl_library = {
    .load = libcrypto_load_stock,
    .open = open_session,
    .run = run,
    .close = close_session,
};

const struct library sliced_library = {
    .load = libcrypto_load_sliced,
    .open = open_session,
    .run = run,
    .close = close_session,
    .algorithm_at = catalogue_at,
    .name_kernel = name_kernel,
};
