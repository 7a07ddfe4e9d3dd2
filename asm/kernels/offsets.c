/*
 * What the generators may ask about C's structures. This is only compiled to assembly, in which
 * offsets.pl finds the numbers, so the build never has to run it.
 */
#include "batch/lane_kernel.h"
#include "modes/aead/ccm.h"
#include "modes/aead/gcm.h"
#include "modes/aead/gcm_siv.h"
#include "modes/aead/ocb.h"
#include "modes/classic/xts.h"
#include "modes/fragment.h"
#include "primitives/block/aes.h"
#include "primitives/block/aria.h"
#include "primitives/block/camellia.h"
#include "primitives/block/des.h"
#include "primitives/block/kasumi.h"
#include "primitives/block/serpent.h"
#include "primitives/block/sm4.h"
#include "primitives/block/twofish.h"
#include "primitives/stream/chacha20.h"

#define NUMBER(name, value) __asm__ volatile(".ascii \"layout " name " %c0\"" : : "i"(value))
#define OFFSET(type, member) NUMBER(#type "." #member, offsetof(struct type, member))
#define SIZE(type) NUMBER(#type, sizeof(struct type))

void list_offsets(void);

void list_offsets(void)
{
    SIZE(aes_schedule);
    OFFSET(aes_schedule, rounds);
    SIZE(aria_schedule);
    OFFSET(aria_schedule, rounds);
    OFFSET(camellia_schedule, groups);
    OFFSET(ccm_message, first_counter);
    OFFSET(ccm_message, mac);
    OFFSET(chacha20, key);
    OFFSET(chacha20, counter);
    OFFSET(chacha20, keystream);
    OFFSET(chain, in);
    OFFSET(chain, out);
    OFFSET(chain, iv);
    OFFSET(chain, digest);
    OFFSET(chain, hmac);
    OFFSET(cipher_key, storage);
    OFFSET(counter_cache, made_for);
    OFFSET(des_key_masks, passes);
    OFFSET(des_key_masks, masks);
    OFFSET(des_schedule, key_changes);
    OFFSET(des_schedule, halves);
    OFFSET(des_schedule, passes);
    OFFSET(gcm_key, cipher.storage);
    OFFSET(gcm_key, hash.table);
    OFFSET(gcm_message, aad_bytes);
    OFFSET(gcm_message, first_counter);
    OFFSET(gcm_message, hash);
    OFFSET(gcm_message, is_open);
    OFFSET(gcm_message, run.counter);
    OFFSET(gcm_message, run.keystream);
    OFFSET(gcm_message, text_bytes);
    OFFSET(gcm_siv_key, cipher.storage);
    OFFSET(gcm_siv_key, hash.table);
    OFFSET(ghash_table, count);
    OFFSET(ghash_table, middle);
    OFFSET(hmac_chain, pads.inner);
    OFFSET(hmac_chain, pads.outer);
    OFFSET(hmac_chain, latest);
    OFFSET(hmac_chain, sum);
    SIZE(hmac_padding);
    OFFSET(hmac_padding, kept);
    OFFSET(hmac_padding, block);
    OFFSET(kasumi_schedule, by1);
    OFFSET(kasumi_schedule, by5);
    OFFSET(kasumi_schedule, by8);
    OFFSET(kasumi_schedule, by13);
    OFFSET(key_pair, second.storage);
    OFFSET(misty_schedule, key);
    OFFSET(misty_schedule, derived);
    OFFSET(misty_schedule, nine);
    OFFSET(misty_schedule, seven);
    OFFSET(ocb_key, masks.levels);
    OFFSET(ocb_key, steps);
    OFFSET(ocb_run, base);
    OFFSET(ocb_run, blocks);
    OFFSET(ocb_run, sum);
    NUMBER("OCB_TOP_LEVEL", OCB_TOP_LEVEL);
    NUMBER("FRAGMENT_SPAN", FRAGMENT_SPAN);
    OFFSET(poly1305, key);
    OFFSET(poly1305, sum);
    OFFSET(poly1305, has_powers);
    SIZE(serpent_schedule);
    SIZE(sm4_schedule);
    OFFSET(text_to_hash, next);
    OFFSET(text_to_hash, blocks);
    OFFSET(text_to_hash, first_pass_blocks);
    OFFSET(twofish_schedule, sboxes);
    OFFSET(xts_tweak, block);
    OFFSET(xts_tweak, is_encrypted);
}
