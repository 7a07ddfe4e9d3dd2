/* What Blowfish's generated kernels need from C: the start of a key schedule, and a form. */
#include "generated_helpers.h"
#include "primitives/block/blowfish.h"

#if SLICED_ASM
#define DEFINE_SET_KEY(function, finish_schedule)                       \
    void function(void *schedule, const uint8_t *key, size_t key_bytes) \
    {                                                                   \
        blowfish_start_schedule(schedule, key, key_bytes);              \
        finish_schedule(schedule);                                      \
    }

DEFINE_SET_KEY(blowfish_set_key_avx512, blowfish_scan_avx512_finish_schedule)
DEFINE_SET_KEY(blowfish_set_key_avx512vl, blowfish_scan_avx512vl_finish_schedule)
DEFINE_SET_KEY(blowfish_set_key_avx2, blowfish_scan_avx2_finish_schedule)
DEFINE_SET_KEY(blowfish_set_key_ssse3, blowfish_scan_ssse3_finish_schedule)
DEFINE_SET_KEY(blowfish_set_key_sse2, blowfish_scan_sse2_finish_schedule)
DEFINE_SET_KEY(blowfish_set_key_table, blowfish_table_1way_finish_schedule)

static void prepare_doubled(void *restrict keys, const void *restrict schedule)
{
    const uint32_t *words = ((const struct blowfish_schedule *)schedule)->words;
    struct blowfish_doubled *doubled = keys;

    for (size_t i = 0; i < BLOWFISH_WORDS; i++)
        doubled->words[i] = (uint64_t)words[i] << 40 | words[i];
}

const struct key_form blowfish_doubled_form = {
    .name = "blowfish-doubled",
    .bytes = sizeof(struct blowfish_doubled),
    .prepare = {prepare_doubled, prepare_doubled},
};
#endif
