/*
 * No branch or address in the padding checks depends on the plaintext. Valgrind is told that the
 * plaintext is uninitialised, and so reports any that does.
 */
#include <valgrind/memcheck.h>

#include "core/bytes.h"
#include "modes/classic/blocks.h"
#include "openssl/tls/cbc_records.h"
#include "support/check.h"

static uint8_t plaintext[512];

static void test_record(unsigned version, size_t block_bytes, size_t mac_bytes, size_t size)
{
    struct tls_cbc tls = {.version = version, .mac_bytes = mac_bytes};
    const unsigned before = VALGRIND_COUNT_ERRORS;
    uint8_t mac[TLS_MAX_MAC_BYTES];
    size_t left = size;

    CHECK(tls_cbc_unpad(&tls, mac, block_bytes, plaintext, &left), "a record of %zu bytes", size);
    CHECK(VALGRIND_COUNT_ERRORS == before, "version %x, %zu bytes, MAC of %zu: a leak", version,
          size, mac_bytes);
}

/* Without this, silence might only mean that Valgrind sees nothing. */
static void test_that_a_leak_shows(void)
{
    static volatile uint8_t table[256];
    const unsigned before = VALGRIND_COUNT_ERRORS;

    table[plaintext[0]] = 1;
    CHECK(table[0] == 1 && VALGRIND_COUNT_ERRORS > before, "a secret index went unnoticed");
}

int main(void)
{
    static const unsigned versions[] = {0x0300, 0x0301, 0x0303, 0xfefd};

    REQUIRE(RUNNING_ON_VALGRIND, "this test must run under valgrind");
    (void)VALGRIND_MAKE_MEM_UNDEFINED(plaintext, sizeof plaintext);
    for (size_t block_bytes = 8; block_bytes <= 16; block_bytes += 8) {
        const unsigned before = VALGRIND_COUNT_ERRORS;

        (void)pkcs7_padding_bytes(plaintext, block_bytes);
        CHECK(VALGRIND_COUNT_ERRORS == before, "PKCS#7 leaks");
        for (size_t i = 0; i < COUNT_OF(versions); i++) {
            for (size_t size = 80; size <= sizeof plaintext; size += 48) {
                test_record(versions[i], block_bytes, 20, size);
                test_record(versions[i], block_bytes, 48, size);
            }
        }
    }
    test_that_a_leak_shows();
    return check_summary();
}
