/* The real kernel tables keep the promises that the modes rely on. */
#include "kernels/textbook.h"
#include "kernels/trampoline.h"
#include "modes/aead/gcm.h"
#include "modes/classic/xts.h"
#include "primitives/block/aes.h"
#include "support/check.h"
#include "support/kernel_lookup.h"

/* Nothing looks at a fused kernel's own traits, or opens a workspace for it. */
static void check_fused(const struct cipher *cipher, const struct kernel *kernel,
                        const struct kernel_traits *fused, cpu_features other_needs)
{
    CHECK(kernel_count(kernels_of(fused->kind, kernel)) == 1, "%s has a twin", fused->name);
    CHECK((fused->needs & ~(kernel->traits.needs | other_needs)) == 0 && fused->constant_time,
          "%s needs more, or promises less, than its block kernel", fused->name);
    CHECK(cipher->block_bytes == 16 && kernel->tail == TAIL_SCALED &&
              preparation_of(kernel, ENCRYPT) == NULL && kernel->traits.workspace_bytes == 0 &&
              (kernel->form == NULL || kernel->form->bytes <= MAX_RESIDENT_FORM_BYTES),
          "%s must encrypt from the schedule, and need no workspace", fused->name);
}

static void check_gcm(const struct cipher *cipher, const struct kernel *kernel)
{
    const struct gcm_kernel *gcm = first_kernel(kernels_of(KERNEL_GCM, kernel));

    if (gcm == NULL)
        return;
    check_fused(cipher, kernel, &gcm->traits, CPU_PCLMUL | CPU_VPCLMUL);
    CHECK(gcm->crypt[ENCRYPT] != NULL && gcm->crypt[DECRYPT] != NULL && gcm->make_tag != NULL &&
              gcm->crypt_caching[ENCRYPT] != NULL && gcm->crypt_caching[DECRYPT] != NULL &&
              kernel->caching_ctr != NULL,
          "%s lacks a function, or its block kernel makes no room for a cache", gcm->traits.name);
    CHECK(gcm->powers * GHASH_BYTES_PER_POWER <= sizeof(struct counter_cache){0}.powers,
          "%s's powers outgrow the workspace", gcm->traits.name);
}

static void check_xts(const struct cipher *cipher, const struct kernel *kernel)
{
    const struct xts_kernel *xts = first_kernel(kernels_of(KERNEL_XTS, kernel));

    if (xts == NULL)
        return;
    check_fused(cipher, kernel, &xts->traits, 0);
    CHECK(xts->crypt[ENCRYPT] != NULL && xts->crypt[DECRYPT] != NULL, "%s lacks a direction",
          xts->traits.name);
}

static void check_functions(const struct cipher *cipher, const struct kernel *kernel)
{
    const char *name = kernel->traits.name;

    CHECK(cipher->block_bytes == 16 || (kernel->code_for(OP_XTS_ENCRYPT) == NULL &&
                                        kernel->code_for(OP_XTS_DECRYPT) == NULL),
          "%s: XTS needs 16-byte blocks", name);
    CHECK(kernel->code_for(OP_CFB8_DECRYPT) == NULL || !needs_padding(kernel),
          "%s: the modes pad blocks, and not CFB8's bytes", name);
    CHECK(kernel->caching_ctr == NULL ||
              (kernel->code_for(OP_CTR) != NULL && kernel->tail == TAIL_SCALED &&
               kernel->traits.workspace_bytes == 0),
          "%s: caching needs a plain twin, a scaled tail and no frame in the workspace", name);
    check_gcm(cipher, kernel);
    check_xts(cipher, kernel);
    for (unsigned kind = KERNEL_GCM_SIV; kind <= KERNEL_CCM; kind++)
        if (first_kernel(kernels_of(kind, kernel)) != NULL)
            check_fused(cipher, kernel, first_kernel(kernels_of(kind, kernel)),
                        kind == KERNEL_GCM_SIV ? CPU_PCLMUL | CPU_VPCLMUL : 0);
}

static void check_kernel(const struct cipher *cipher, const struct kernel *kernel)
{
    const char *name = kernel->traits.name;
    const bool prepares =
        preparation_of(kernel, ENCRYPT) != NULL || preparation_of(kernel, DECRYPT) != NULL;

    CHECK(name[0] != '\0' && name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-")] == '\0',
          "the `kernels` setting cannot spell \"%s\"", name);
    CHECK((kernel->traits.needs & ~(cpu_features)CPU_ALL) == 0, "%s needs unknown features", name);
    REQUIRE(kernel->batch >= 1 && kernel->batch * cipher->block_bytes <= MAX_BATCH_BYTES,
            "%s has a batch of %zu", name, kernel->batch);
    CHECK(kernel->form == NULL || (prepares && kernel->form->bytes > 0),
          "%s has an empty form of the key", name);
    CHECK(cipher != &aes_cipher || kernel->traits.constant_time || kernel->traits.by_name_only,
          "%s would give variable-time AES unasked", name);
    check_functions(cipher, kernel);
}

/* Kernels that share a form share its place in a plan. */
static bool is_first_with_its_form(const struct cipher *cipher, const struct kernel *kernel)
{
    for (struct kernel_walk walk = cipher_kernels(cipher); kernel_next(&walk);) {
        const struct kernel *other = walk.entry;

        if (other->form != NULL && other->form == kernel->form)
            return other == kernel;
    }
    return false;
}

static void check_cipher(const struct cipher *cipher)
{
    const struct kernel *reference = cipher->reference;
    size_t forms = 0;

    CHECK(cipher->block_bytes == 8 || cipher->block_bytes == MAX_BLOCK_BYTES,
          "%s has %zu-byte blocks", cipher->name, cipher->block_bytes);
    CHECK(cipher->min_key_bytes > 0 && cipher->min_key_bytes <= cipher->max_key_bytes &&
              cipher->key_bytes_step > 0 &&
              (cipher->max_key_bytes - cipher->min_key_bytes) % cipher->key_bytes_step == 0,
          "%s's key sizes make no range", cipher->name);
    REQUIRE(reference->batch == 1 && reference->traits.needs == 0 &&
                reference->traits.constant_time && !reference->traits.by_name_only &&
                reference->set_key != NULL && reference->code_for(OP_ECB_ENCRYPT) != NULL &&
                reference->code_for(OP_ECB_DECRYPT) != NULL,
            "%s has no portable reference", cipher->name);
    for (struct kernel_walk walk = cipher_kernels(cipher); kernel_next(&walk);) {
        const struct kernel *kernel = walk.entry;

        check_kernel(cipher, kernel);
        CHECK(kernel_called(cipher_kernels(cipher), kernel->traits.name) == walk.traits,
              "two kernels are called %s", kernel->traits.name);
        forms += is_first_with_its_form(cipher, kernel);
    }
    REQUIRE(kernel_count(cipher_kernels(cipher)) <= MAX_CANDIDATES,
            "%s's reference may not be ranked", cipher->name);
    REQUIRE(forms <= MAX_KEY_FORMS, "%s may need %zu key forms", cipher->name, forms);
}

/* The `kernels` setting and the costs know a kernel by its name alone. */
static void check_names_differ(void)
{
    for (const struct kernel_traits *const *one = generated_kernels; *one != NULL; one++)
        for (const struct kernel_traits *const *other = generated_kernels; other < one; other++)
            CHECK(strcmp((*one)->name, (*other)->name) != 0, "two kernels are called %s",
                  (*one)->name);
}

static void check_frames(const struct kernel_traits *kernel)
{
    CHECK(kernel->stack_bytes > 0 && kernel->stack_bytes <= KERNEL_STACK_LIMIT,
          "%s takes %u bytes of stack", kernel->name, kernel->stack_bytes);
    CHECK(kernel->workspace_bytes % CACHE_LINE == 0, "%s has a workspace of %u bytes", kernel->name,
          kernel->workspace_bytes);
}

int main(void)
{
    for (size_t i = 0; generated_kernels[i] != NULL; i++)
        check_frames(generated_kernels[i]);
    for (size_t i = 0; all_ciphers[i] != NULL; i++) {
        check_cipher(all_ciphers[i]);
        for (size_t j = 0; j < i; j++)
            CHECK(strcmp(all_ciphers[i]->name, all_ciphers[j]->name) != 0,
                  "two ciphers are called %s", all_ciphers[i]->name);
    }
    check_names_differ();
    return check_summary();
}
