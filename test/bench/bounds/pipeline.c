#include "bounds/pipeline.h"

#include <stdbool.h>
#include <string.h>

enum {
    HORIZON = 1 << 15, /* cycles, which no instruction in flight waits as long as */
    REGISTER_COUNT = 64,
    STORE_PLACES = 1 << 12,
};

struct store {
    uint64_t place;
    uint32_t forwarded;
};

struct pipeline {
    const struct program *program;
    struct outcome outcome;
    uint32_t count; /* of instructions so far */
    double front;
    double front_alone;
    uint32_t now; /* the cycle of dispatch */
    uint32_t waiting;
    uint32_t queued[PORT_COUNT];
    uint32_t retired[MAX_IN_FLIGHT];
    uint32_t ready[REGISTER_COUNT];
    uint32_t writer[REGISTER_COUNT];
    uint32_t busy_ports[HORIZON];
    uint16_t leaving[HORIZON];
    struct store stores[STORE_PLACES];
};

typedef void step_fn(struct pipeline *pipeline, uint32_t site);

static uint32_t later(uint32_t one, uint32_t other)
{
    return one > other ? one : other;
}

static uint32_t latest_of(const uint32_t times[REGISTER_COUNT], uint64_t registers)
{
    uint32_t latest = 0;

    for (; registers != 0; registers &= registers - 1)
        latest = later(latest, times[__builtin_ctzll(registers)]);
    return latest;
}

static const struct instruction *instruction_at(const struct program *program, uint32_t site)
{
    return &program->instructions[program->sites[site].instruction];
}

/* The cache forgets first what came first. Returns the cycles that the front end takes. */
static double decode(const struct program *program, uint32_t site)
{
    static uint32_t slots_decoded = 1 << 20;
    const struct core *core = &program->core;
    const uint32_t slots = program->forms[instruction_at(program, site)->form].slots;
    const double fetching = (double)program->sites[site].bytes / core->fetch_bytes;
    const double decoding = (double)slots / core->decoders;

    if (slots_decoded - program->cached_at[site] < core->op_cache)
        return (double)slots / core->width;
    program->cached_at[site] = slots_decoded;
    slots_decoded += slots;
    return fetching > decoding ? fetching : decoding;
}

static void rehearse(struct pipeline *pipeline, uint32_t site)
{
    decode(pipeline->program, site);
}

/* A core picks the port at dispatch, by the length of its queue, so another may then stand idle. */
static uint32_t take_turn(struct pipeline *pipeline, uint32_t ports, uint32_t cycle)
{
    int best = __builtin_ctz(ports);

    for (; ports != 0; ports &= ports - 1)
        if (pipeline->queued[__builtin_ctz(ports)] <= pipeline->queued[best])
            best = __builtin_ctz(ports);
    while ((pipeline->busy_ports[cycle % HORIZON] >> best & 1) != 0)
        cycle++;
    pipeline->busy_ports[cycle % HORIZON] |= UINT32_C(1) << best;
    pipeline->queued[best]++;
    pipeline->outcome.port_cycles[best]++;
    return cycle;
}

/* Returns the cycle of its result. */
static uint32_t run_stage(struct pipeline *pipeline, const struct stage *stage, uint32_t ready)
{
    uint32_t result = ready + stage->latency;

    for (uint32_t i = 0; i < stage->turn_count; i++) {
        const uint32_t cycle = take_turn(pipeline, stage->turns[i], later(ready, pipeline->now));

        result = later(result, cycle + (i == 0 ? stage->latency : 1));
    }
    return result;
}

static void dispatch(struct pipeline *pipeline, uint32_t site)
{
    const struct core *core = &pipeline->program->core;
    const double cycles = decode(pipeline->program, site);
    const uint32_t room = pipeline->retired[pipeline->count % core->in_flight];

    pipeline->front += cycles;
    pipeline->front_alone += cycles;
    while (pipeline->now < later((uint32_t)pipeline->front, room) ||
           pipeline->waiting >= core->window) {
        const uint32_t past = pipeline->now++ % HORIZON;

        pipeline->waiting -= pipeline->leaving[past];
        pipeline->leaving[past] = 0;
        for (uint32_t *ports = &pipeline->busy_ports[past]; *ports != 0; *ports &= *ports - 1)
            pipeline->queued[__builtin_ctz(*ports)]--;
    }
    if (pipeline->front < pipeline->now)
        pipeline->front = pipeline->now;
}

static void execute(struct pipeline *pipeline, uint32_t site)
{
    const struct instruction *instruction = instruction_at(pipeline->program, site);
    const struct form *form = &pipeline->program->forms[instruction->form];

    /* Two addresses are the same if they are spelt alike, and their registers have not changed. */
    const uint32_t version = latest_of(pipeline->writer, instruction->address_reads);
    const uint64_t place = (uint64_t)version << 32 | instruction->address;
    struct store *store = &pipeline->stores[(instruction->address + 97 * version) % STORE_PLACES];
    const uint32_t addressed = latest_of(pipeline->ready, instruction->address_reads);
    uint32_t result = latest_of(pipeline->ready, instruction->reads);

    dispatch(pipeline, site);
    if (form->load.turn_count > 0)
        result = later(later(result, run_stage(pipeline, &form->load, addressed)),
                       store->place == place ? store->forwarded : 0);
    result = run_stage(pipeline, &form->compute, result);
    if (form->compute.turn_count > 0) {
        pipeline->leaving[later(pipeline->now, result - form->compute.latency) % HORIZON]++;
        pipeline->waiting++;
    }
    for (uint64_t writes = instruction->writes; writes != 0; writes &= writes - 1) {
        pipeline->ready[__builtin_ctzll(writes)] = result;
        pipeline->writer[__builtin_ctzll(writes)] = pipeline->count + 1;
    }
    if (form->store.turn_count > 0) {
        *store = (struct store){place, run_stage(pipeline, &form->store, later(result, addressed))};
        result = later(result, store->forwarded - form->store.latency);
    }
    pipeline->outcome.cycles = later(pipeline->outcome.cycles, later(result, pipeline->now));
    pipeline->retired[pipeline->count++ % pipeline->program->core.in_flight] =
        pipeline->outcome.cycles;
}

static void walk(struct pipeline *pipeline, step_fn *step, const struct run *runs, size_t count)
{
    for (const struct run *run = runs; run < runs + count; run++)
        for (uint32_t site = run->first_site; site <= run->last_site; site++)
            step(pipeline, site);
}

struct outcome simulate(const struct program *program, const struct run *runs, size_t run_count)
{
    static struct pipeline pipeline;

    memset(&pipeline, 0, sizeof pipeline);
    pipeline.program = program;
    walk(&pipeline, rehearse, runs, run_count);
    walk(&pipeline, execute, runs, run_count);
    pipeline.outcome.front_cycles = (uint32_t)pipeline.front_alone;
    return pipeline.outcome;
}
