/*
 * Sends its standard input to one QUIC client, since s_server cannot. It knows nothing of the
 * module. It listens on 127.0.0.1, and prints its port.
 */
#include <openssl/ssl.h>
#include <stdio.h>

#if OPENSSL_VERSION_PREREQ(3, 5)

#include <netinet/in.h>
#include <openssl/err.h>
#include <openssl/quic.h>
#include <stdbool.h>
#include <sys/socket.h>

static int take_first_protocol(SSL *connection, const unsigned char **out, unsigned char *out_size,
                               const unsigned char *offered, unsigned size, void *unused)
{
    (void)connection;
    (void)size;
    (void)unused;
    *out = offered + 1;
    *out_size = offered[0];
    return SSL_TLSEXT_ERR_OK;
}

static bool listen_here(SSL *listener)
{
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    const int udp = socket(AF_INET, SOCK_DGRAM, 0);

    return bind(udp, (struct sockaddr *)&address, size) == 0 &&
           getsockname(udp, (struct sockaddr *)&address, &size) == 0 &&
           SSL_set_fd(listener, udp) == 1 && SSL_listen(listener) == 1 &&
           printf("port %d\n", ntohs(address.sin_port)) > 0 && fflush(stdout) == 0;
}

/* The client's first byte opens the stream. */
static bool answer(SSL *connection)
{
    char buffer[4096];
    size_t size = 0;
    bool ok = SSL_read_ex(connection, buffer, 1, &size) == 1;

    while (ok && (size = fread(buffer, 1, sizeof buffer, stdin)) > 0)
        ok = SSL_write_ex(connection, buffer, size, &size) == 1;
    ok = ok && SSL_stream_conclude(connection, 0) == 1;
    /* Closing first could cost the client what it has yet to read. */
    while (ok && SSL_read_ex(connection, buffer, sizeof buffer, &size) == 1)
        continue;
    return ok;
}

int main(void)
{
    SSL_CTX *context = SSL_CTX_new(OSSL_QUIC_server_method());
    SSL *listener = NULL;
    SSL *connection = NULL;

    if (context != NULL && SSL_CTX_use_certificate_chain_file(context, "cert.pem") == 1 &&
        SSL_CTX_use_PrivateKey_file(context, "key.pem", SSL_FILETYPE_PEM) == 1) {
        SSL_CTX_set_alpn_select_cb(context, take_first_protocol, NULL);
        listener = SSL_new_listener(context, 0);
    }
    if (listener != NULL && listen_here(listener))
        connection = SSL_accept_connection(listener, 0);

    const bool done = connection != NULL && answer(connection);

    ERR_print_errors_fp(stderr);
    SSL_free(connection);
    SSL_free(listener);
    SSL_CTX_free(context);
    return !done;
}

#else

int main(void)
{
    puts("no QUIC: servers came with OpenSSL 3.5");
    return 1;
}

#endif
