#include "kernels/trial.h"

#include <stdio.h>

#include "kernels/crashes.h"
#include "kernels/frames.h"
#include "kernels/gcm_trial.h"
#include "kernels/trampoline.h"
#include "support/check.h"

static const char *run_blocks_trial(const struct trial *trial)
{
    const struct keyed_kernel *keyed = trial->keyed;
    const struct stream *stream = trial->stream;
    const enum operation operation = stream->operation;
    const enum edge edge = edge_of(trial->placement);
    const size_t offset = trial->first * stream->unit_bytes;
    const struct exchange exchange = {
        .in = stream->in + offset,
        .out = stream->out + offset,
        .size = trial->count * stream->unit_bytes,
        .block_bytes = keyed->cipher->block_bytes,
        .state_before = stream->states[trial->first],
        .state_after = stream->states[trial->first + (operation == OP_CTR ? 0 : trial->count)],
        .state_bytes = keyed->cipher->block_bytes,
    };
    const struct buffers at = place_buffers(trial->placement, &exchange);
    const void *keys = keyed->keys[operation_direction(operation)][edge];
    void *state = operation == OP_ECB_ENCRYPT || operation == OP_ECB_DECRYPT ? NULL : at.state;
    void *frame = frames_lend_workspace(&keyed->kernel->traits);
    void *workspace = trial->cache != NULL ? (void *)trial->cache : frame;
    kernel_fn *run =
        trial->cache != NULL ? keyed->kernel->caching_ctr : keyed->kernel->code_for(operation);
    const char *complaint =
        frames_inspect(&keyed->kernel->traits,
                       CALL_KERNEL(run, keys, at.out, at.in, trial->count, state, workspace));

    return complaint != NULL ? complaint : inspect_buffers();
}

static const char *describe(const void *subject)
{
    static char text[256];
    const struct trial *trial = subject;
    const struct keyed_kernel *keyed = trial->keyed;
    char state[2 * MAX_BLOCK_BYTES + 1] = "";

    for (size_t i = 0; i < keyed->cipher->block_bytes; i++)
        snprintf(state + 2 * i, 3, "%02x", trial->stream->states[trial->first][i]);
    snprintf(text, sizeof text, "%s %s, %zu-byte key, %s%s, count %zu, %s, state %s",
             keyed->cipher->name, keyed_kernel_name(keyed), keyed->key_bytes,
             trial->cache != NULL ? "caching " : "", operation_name(trial->stream->operation),
             trial->count, placement_name(trial->placement), state);
    return text;
}

const char *trial_run(const struct trial *trial)
{
    if (trial->first + trial->count > trial->stream->count)
        return "the trial is too long";
    if (trial->keyed->gcm != NULL) {
        const struct gcm_trial around = gcm_trial_around(trial);

        return gcm_trial_run(&around);
    }
    note_running(describe, trial);

    const char *complaint = run_blocks_trial(trial);

    note_running(describe, NULL);
    return complaint;
}

bool trial_check(const struct trial *trial)
{
    const char *complaint = trial_run(trial);

    return CHECK(complaint == NULL, "%s: %s", describe(trial), complaint);
}
