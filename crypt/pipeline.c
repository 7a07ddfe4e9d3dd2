/*
 * Each worker takes a piece through every stage, so that the piece stays in one core's cache. It
 * locks the next stage before it unlocks its last, so none can overtake another.
 */
#include "pipeline.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "common/text.h"
#include "progress.h"

enum stage {
    READING,
    TURNING,
    WRITING,
    SYNCING, /* which most pieces skip */
    STAGE_COUNT,
};

enum {
    USUAL_PIECE_BYTES = 1 << 20, /* enough to hide the time that the next worker takes to wake */
    BUFFER_ALIGNMENT = 4096,
    LEAST_SYNCED_BYTES = 16 << 20,
};

struct pipeline {
    struct input *input;
    struct transform *transform;
    const struct output *output;
    struct progress progress;
    size_t piece_bytes;
    uint64_t unsynced_bytes;
    pthread_mutex_t stages[STAGE_COUNT];
    atomic_bool has_failed;
};

static void move_on_to(struct pipeline *pipeline, enum stage stage)
{
    pthread_mutex_lock(&pipeline->stages[stage]);
    pthread_mutex_unlock(&pipeline->stages[stage - 1]);
}

/*
 * Lets go of WRITING. A disk may keep all that it is given in a cache until it is told otherwise,
 * so now and then a worker waits for it, while the others go on.
 */
static void sync_if_due(struct pipeline *pipeline, size_t written)
{
    pipeline->unsynced_bytes += written;

    const bool is_due = pipeline->unsynced_bytes >= LEAST_SYNCED_BYTES && !pipeline->has_failed &&
                        pthread_mutex_trylock(&pipeline->stages[SYNCING]) == 0;

    if (is_due)
        pipeline->unsynced_bytes = 0;
    pthread_mutex_unlock(&pipeline->stages[WRITING]);
    if (!is_due)
        return;
    if (!output_sync(pipeline->output))
        pipeline->has_failed = true;
    pthread_mutex_unlock(&pipeline->stages[SYNCING]);
}

/* Returns whether there is more to do. */
static bool carry_piece(struct pipeline *pipeline, uint8_t *piece)
{
    size_t size = 0;

    pthread_mutex_lock(&pipeline->stages[READING]);
    if (pipeline->has_failed || pipeline->input->has_ended) {
        pthread_mutex_unlock(&pipeline->stages[READING]);
        return false;
    }
    if (!input_read(pipeline->input, piece, pipeline->piece_bytes, &size))
        pipeline->has_failed = true;

    const bool is_last = pipeline->input->has_ended;

    move_on_to(pipeline, TURNING);
    if (!pipeline->has_failed && !transform_piece(pipeline->transform, piece, &size, is_last))
        pipeline->has_failed = true;
    move_on_to(pipeline, WRITING);
    if (pipeline->has_failed || !output_write(pipeline->output, piece, size))
        pipeline->has_failed = true;
    else if (!is_last)
        progress_add(&pipeline->progress, size);
    sync_if_due(pipeline, size);
    return !is_last;
}

static void *work(void *state)
{
    struct pipeline *pipeline = state;
    const size_t room = (pipeline->piece_bytes / BUFFER_ALIGNMENT + 2) * BUFFER_ALIGNMENT;
    uint8_t *piece = aligned_alloc(BUFFER_ALIGNMENT, room);

    if (piece == NULL) {
        complain("out of memory");
        pipeline->has_failed = true;
        return NULL;
    }
    while (carry_piece(pipeline, piece))
        continue;
    OPENSSL_cleanse(piece, room);
    free(piece);
    return NULL;
}

bool pipeline_run(struct input *input, struct transform *transform, const struct output *output)
{
    const size_t unit = transform->unit_bytes;
    struct pipeline pipeline = {
        input,
        transform,
        output,
        progress_start(input->expected_bytes, output->descriptor),
        .piece_bytes = (USUAL_PIECE_BYTES + unit - 1) / unit * unit,
        .stages = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER, PTHREAD_MUTEX_INITIALIZER,
                   PTHREAD_MUTEX_INITIALIZER},
    };
    pthread_t helpers[STAGE_COUNT - 1];
    size_t count = 0;

    while (count < STAGE_COUNT - 1 && pthread_create(&helpers[count], NULL, work, &pipeline) == 0)
        count++;
    work(&pipeline);
    while (count > 0)
        pthread_join(helpers[--count], NULL);
    progress_end(&pipeline.progress);
    return !pipeline.has_failed;
}
