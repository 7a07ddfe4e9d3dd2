/*
 * An out-of-order core, in outline: decoders and their cache, a window of waiting instructions in
 * which the oldest goes first, ports, and latencies through registers and memory. Every branch is
 * predicted and every load hits. tuning/Model/Simulation.pm packs these structures.
 */
#ifndef BENCH_BOUNDS_PIPELINE_H
#define BENCH_BOUNDS_PIPELINE_H

#include <stddef.h>
#include <stdint.h>

enum {
    PORT_COUNT = 32,
    MAX_TURNS = 14,
    MAX_IN_FLIGHT = 1024,
};

struct core {
    uint32_t width;    /* slots in a cycle */
    uint32_t op_cache; /* slots that it holds */
    uint32_t decoders; /* slots in a cycle, from beyond that */
    uint32_t fetch_bytes;
    uint32_t window;    /* instructions that can wait for a port */
    uint32_t in_flight; /* instructions between dispatch and retirement */
};

struct stage {
    uint32_t latency;
    uint32_t turn_count;
    uint32_t turns[MAX_TURNS]; /* each is a set of ports, of which it takes one for a cycle */
};

/* What the core makes of a mnemonic with operands of certain kinds. */
struct form {
    uint32_t slots;
    struct stage load;
    struct stage compute;
    struct stage store; /* its latency runs to the result of a load that it is forwarded to */
};

/* Registers and flags are bits. */
struct instruction {
    uint64_t reads;
    uint64_t writes;
    uint64_t address_reads;
    uint32_t address; /* a number for its spelling */
    uint32_t form;
};

/* A place in the program. */
struct site {
    uint32_t instruction;
    uint32_t bytes;
};

struct run {
    uint32_t first_site;
    uint32_t last_site;
};

struct program {
    struct core core;
    const struct form *forms;
    const struct instruction *instructions;
    const struct site *sites;
    uint32_t *cached_at; /* for each site; the simulation's own, and zero at first */
};

struct outcome {
    uint32_t cycles;
    uint32_t front_cycles; /* that decoding and dispatch would take by themselves */
    uint32_t port_cycles[PORT_COUNT];
};

/* One call, from an empty pipeline to its last result, when the same call has gone before. */
struct outcome simulate(const struct program *program, const struct run *runs, size_t run_count);

#endif
