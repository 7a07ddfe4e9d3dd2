/*
 * Patches the loaded program where Bochs 2.7 would get it wrong. Errata.pm finds the places, and
 * probes.c whether the Bochs at hand needs it.
 *
 * - GF2P8AFFINEQB and GF2P8AFFINEINVQB complement their results. Complementing their constants
 *   undoes that.
 * - Those two, VPMULTISHIFTQB and VPBROADCASTB from memory misapply a write mask. Each becomes a
 *   jump to a detour, which runs it unmasked and then applies the mask with a move.
 * - SHA1RNDS4 writes its words in reverse order. Its detour turns them back.
 *
 * These are wrong too, and not corrected because no kernel needs them: KSHIFTLW and KSHIFTRW by 15,
 * VPSRAVQ past 63, VPSHUFBITQMB, VPCOMPRESSB, and the EVEX forms of VPEXTRW and VPINSRB on memory.
 */
#include <linux/mman.h>

#include "guest.h"

/* The bytes of an EVEX instruction, and the fields in them. */
enum {
    ESCAPE,
    EXTENSIONS,
    OPERAND,
    VECTOR,
    OPCODE,
    MODRM,
    DISPLACEMENT
};
enum {
    EVEX = 0x62,
    EXTENSIONS_DESTINATION = 0x90,
    EXTENSIONS_MAP = 0x03,
    VECTOR_LENGTH = 0x60,
    VECTOR_MASK = 0x07,
    VECTOR_ZEROING = 0x80,
    MODRM_DESTINATION = 0x38,
    MODRM_RIP_RELATIVE = 0x05,
};

enum {
    AFFINE_MAP = 3,
    SHA1RNDS4 = 0xcc,
    REX_DESTINATION = 0x04,
    VMOVDQU8_LOAD = 0x6f,
    VMOVDQU8_STORE = 0x7f,
    JUMP = 0xe9,
    JUMP_SIZE = 5
};
enum {
    OLD_VALUE = DETOURS_START,
    NEW_VALUE = OLD_VALUE + 64,
    LONGEST_DETOUR = 64
};

/* The detours' code has pages apart from the two values, or Bochs would keep decoding it anew. */
#define DETOUR_CODE (DETOURS_START + PAGE_SIZE)

static uint8_t *append(uint8_t *code, const void *bytes, size_t size)
{
    copy_bytes(code, bytes, size);
    return code + size;
}

static uint8_t *append_jump(uint8_t *code, const uint8_t *target)
{
    const int32_t distance = (int32_t)(target - (code + JUMP_SIZE));

    *code = JUMP;
    return append(code + 1, &distance, sizeof(distance));
}

/* A VMOVDQU8 between the instruction's destination and an absolute address. */
static uint8_t *append_move(uint8_t *code, const uint8_t *instruction, uint8_t opcode,
                            uint32_t address, uint8_t masking)
{
    const uint8_t move[] = {
        EVEX,   0x61 | (instruction[EXTENSIONS] & EXTENSIONS_DESTINATION),
        0x7f,   0x08 | (instruction[VECTOR] & VECTOR_LENGTH) | masking,
        opcode, 0x04 | (instruction[MODRM] & MODRM_DESTINATION),
        0x25,
    };

    return append(append(code, move, sizeof(move)), &address, sizeof(address));
}

static uint8_t *append_unmasked(uint8_t *code, const uint8_t *instruction, size_t length)
{
    copy_bytes(code, instruction, length);
    code[VECTOR] &= (uint8_t) ~(VECTOR_MASK | VECTOR_ZEROING);
    if ((code[MODRM] & ~MODRM_DESTINATION) == MODRM_RIP_RELATIVE) {
        int32_t displacement = 0;

        copy_bytes(&displacement, code + DISPLACEMENT, sizeof(displacement));
        displacement += (int32_t)(instruction - code);
        copy_bytes(code + DISPLACEMENT, &displacement, sizeof(displacement));
    }
    return code + length;
}

/* Writes the instruction's detour at `detour`, and returns its end. */
static uint8_t *divert(uint8_t *instruction, size_t length, uint8_t *detour)
{
    const uint8_t masking = instruction[VECTOR] & (VECTOR_MASK | VECTOR_ZEROING);
    uint8_t *code = detour;

    code = append_move(code, instruction, VMOVDQU8_STORE, OLD_VALUE, 0);
    code = append_unmasked(code, instruction, length);
    code = append_move(code, instruction, VMOVDQU8_STORE, NEW_VALUE, 0);
    code = append_move(code, instruction, VMOVDQU8_LOAD, OLD_VALUE, 0);
    code = append_move(code, instruction, VMOVDQU8_LOAD, NEW_VALUE, masking);
    code = append_jump(code, instruction + length);
    append_jump(instruction, detour);
    return code;
}

/* An optional REX prefix, 0f 3a cc, ModRM and the round's function. No caller's reads memory. */
static bool is_sha1_rounds(const uint8_t *instruction, size_t length)
{
    return length <= 6 && instruction[length - 3] == SHA1RNDS4;
}

static uint8_t *divert_sha1_rounds(uint8_t *instruction, size_t length, uint8_t *detour)
{
    const bool is_high = length == 6 && (instruction[0] & REX_DESTINATION) != 0;
    const uint8_t destination = instruction[length - 2] & MODRM_DESTINATION;
    const uint8_t pshufd[] = {
        0x66, is_high ? 0x45 : 0x40, 0x0f, 0x70, 0xc0 | destination | destination >> 3, 0x1b};
    uint8_t *code = append(append(detour, instruction, length), pshufd, sizeof(pshufd));

    code = append_jump(code, instruction + length);
    append_jump(instruction, detour);
    return code;
}

void errata_correct(const struct erratum *errata, size_t count, uint64_t bias)
{
    const bool complemented = affine_is_complemented();
    const bool misapplied = byte_masks_are_misapplied();
    const bool reversed = sha1_rounds_are_reversed();
    uint8_t *detour = pointer_to(DETOUR_CODE);

    memory_place(DETOURS_START, JOB_START - DETOURS_START, PROT_READ | PROT_WRITE | PROT_EXEC);
    for (size_t i = 0; i < count; i++) {
        uint8_t *instruction = pointer_to(bias + errata[i].address);
        const bool is_evex = instruction[ESCAPE] == EVEX;
        const bool is_affine = !is_evex || (instruction[EXTENSIONS] & EXTENSIONS_MAP) == AFFINE_MAP;

        if ((uint64_t)detour + LONGEST_DETOUR > JOB_START)
            refuse_program("has too many instructions that Bochs gets wrong");
        if (is_sha1_rounds(instruction, errata[i].length)) {
            if (reversed)
                detour = divert_sha1_rounds(instruction, errata[i].length, detour);
            continue;
        }
        if (is_affine && complemented)
            instruction[errata[i].length - 1] ^= UINT8_MAX;
        if (misapplied && is_evex && (instruction[VECTOR] & VECTOR_MASK) != 0)
            detour = divert(instruction, errata[i].length, detour);
    }
}
