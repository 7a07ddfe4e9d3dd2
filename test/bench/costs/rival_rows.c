/* Times the default provider's code through EVP, in a process that sees no better instructions. */
#include <stdio.h>

#include "costs/needed.h"
#include "costs/row.h"
#include "modes/aead/gcm.h"
#include "table.h"

bool start_rival(struct worker *worker, const struct kernel_traits *rival, const char *libcrypto)
{
    *worker = (struct worker){&openssl_library, .setup.path = libcrypto};
    for (cpu_features feature = 1; feature <= CPU_ALL; feature <<= 1)
        if ((rival->needs & ~cpu_without(CPU_ALL, feature)) == 0)
            worker->setup.masked |= feature;
    if (worker_start(worker))
        return true;
    complain("%s", worker->label);
    return false;
}

/* Only GCM sets an IV for each call, since it cannot do without. */
static struct job job_for(const struct rival_task *task, enum work work)
{
    char name[NAME_SIZE];

    snprintf(name, sizeof name, "%.*s", (int)strcspn(task->names, ":"), task->names);

    const enum kind kind = task->is_digest ? KIND_DIGEST : task->is_mac ? KIND_MAC : KIND_CIPHER;
    struct job job = {.algorithm = algorithm_named(name, kind)};

    job.algorithm.key_bytes = task->key_bytes;
    if (work == WORK_GCM) {
        job.algorithm.is_aead = true;
        job.algorithm.iv_bytes = GCM_USUAL_IV_BYTES;
        job.new_iv = true;
    } else if (job.algorithm.chaining == CHAIN_CBC) {
        job.algorithm.iv_bytes = task->block_bytes;
    } else if (task->is_mac) {
        job.algorithm.chaining = CHAIN_POLY1305;
        job.algorithm.primitive[0] = '\0';
    }
    return job;
}

bool time_rival_row(struct cost_row *row)
{
    const struct rival_task task = task_for_rival(row->kernel, row->work);
    struct job job = job_for(&task, row->work);

    choose_lengths(row, RIVAL_BATCH, TAIL_SCALED, task.block_bytes);
    for (enum point point = 0; point < POINT_COUNT; point++) {
        job.bytes = row->points[point].units * task.block_bytes;

        struct reply reply = worker_begin_job(row->rival, &job);

        if (reply.outcome == OUTCOME_DONE)
            reply = worker_take_turn(row->rival, COST_SAMPLE_NS, 8 * COST_SAMPLE_NS);
        if (reply.outcome != OUTCOME_DONE) {
            complain("%s could not run %s: %s", row->rival->label, job.algorithm.name,
                     reply.outcome == OUTCOME_ABSENT ? "it lacks the algorithm" : reply.text);
            return false;
        }
        note_time(row, point, reply.best_ns);
    }
    return true;
}
