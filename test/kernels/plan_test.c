/* The choice among kernels, on a made-up cipher whose functions are never called. */
#include <stdio.h>

#include "kernels/toy_costs.h"
#include "primitives/block/plan.h"
#include "support/check.h"
#include "support/toy_code.h"

static void never_run(const void *keys, uint8_t *out, const uint8_t *in, size_t blocks, void *state,
                      void *workspace)
{
    (void)workspace;
    (void)keys;
    (void)state;
    memcpy(out, in, blocks);
}

static void set_key_quickly(void *schedule, const uint8_t *key, size_t key_bytes)
{
    memmove(schedule, key, key_bytes);
}

static void set_key_portably(void *schedule, const uint8_t *key, size_t key_bytes)
{
    memcpy(schedule, key, key_bytes);
}

static void prepare_wide(void *keys, const void *schedule)
{
    memcpy(keys, schedule, 2);
}

static void prepare_narrow(void *keys, const void *schedule)
{
    memcpy(keys, schedule, 1);
}

static const struct key_form wide_form = {"wide", 1000, .prepare = {prepare_wide, prepare_wide}};
static const struct key_form narrow_form = {"narrow", 65, .prepare[DECRYPT] = prepare_narrow};

#define ECB [OP_ECB_ENCRYPT] = never_run, [OP_ECB_DECRYPT] = never_run

DEFINE_TOY_CODE(ctr_alone, [OP_CTR] = never_run)
DEFINE_TOY_CODE(ecb_alone, ECB)
DEFINE_TOY_CODE(ecb_and_ofb, ECB, [OP_OFB] = never_run)
DEFINE_TOY_CODE(ecb_and_ctr, ECB, [OP_CTR] = never_run)

enum {
    MASKED,
    WIDE,
    RIVAL,
    NARROW,
    SHY,
    TABLE,
    PORTABLE,
};

/* clang-format off */
static const struct kernel kernels[] = {
    [MASKED] = {{"masked", CPU_AVX512, .constant_time = true}, 64, TAIL_MASKED,
                .code_for = ctr_alone},
    [WIDE] = {{"wide", CPU_AVX2, .constant_time = true}, 32, TAIL_PADDED,
              .form = &wide_form, .code_for = ecb_alone},
    [RIVAL] = {{"rival", CPU_AVX, .constant_time = true}, 32, TAIL_PADDED,
               .form = &wide_form, .code_for = ecb_alone},
    [NARROW] = {{"narrow", CPU_SSSE3, .constant_time = true}, 12, TAIL_PADDED,
                .form = &narrow_form, .code_for = ecb_alone},
    [SHY] = {{"shy", .by_name_only = true}, 2, TAIL_SCALED, .code_for = ecb_and_ofb},
    [TABLE] = {{.name = "table"}, 1, TAIL_SCALED, .set_key = set_key_quickly,
               .code_for = ecb_alone},
    [PORTABLE] = {{"portable", .constant_time = true}, 1, TAIL_SCALED,
                  .set_key = set_key_portably, .code_for = ecb_alone},
};

static const struct toy_cost usual_costs[] = {
    {"masked", WORK_PARALLEL, 64, .per_pass = 90},
    {"wide", WORK_PARALLEL, 32, .per_pass = 700},
    {"rival", WORK_PARALLEL, 32, .per_pass = 800},
    {"narrow", WORK_PARALLEL, 12, .per_pass = 450},
    {"shy", WORK_PARALLEL, 2, .per_pass = 150},
    {"shy", WORK_SERIAL, 1, .per_pass = 150},
    {"table", WORK_PARALLEL, 1, .per_pass = 100},
    {"table", WORK_SERIAL, 1, .per_pass = 100},
    {"table", WORK_KEY, 1, .per_pass = 100},
    {"portable", WORK_PARALLEL, 1, .per_pass = 1000},
    {"portable", WORK_SERIAL, 1, .per_pass = 1000},
    {"portable", WORK_KEY, 1, .per_pass = 1000},
};
/* clang-format on */

static struct toy_costs costs;
static struct kernel ladder[MAX_ROUTE_STEPS + 1];

/* In place of the real list, which the linker then leaves out. */
const struct kernel_traits *const generated_kernels[] = {
    &kernels[MASKED].traits, &kernels[WIDE].traits, &kernels[RIVAL].traits,
    &kernels[NARROW].traits, &kernels[SHY].traits,  &kernels[TABLE].traits,
    &ladder[0].traits,       &ladder[1].traits,     &ladder[2].traits,
    &ladder[3].traits,       &ladder[4].traits,     &ladder[5].traits,
    &ladder[6].traits,       &ladder[7].traits,     NULL,
};

static const struct cipher toy = {
    .block_bytes = 16, .schedule_bytes = 100, .reference = &kernels[PORTABLE]};

/* A second cipher, whose kernels are the first `count` of the ladder. */
static const struct cipher *ladder_cipher(size_t count)
{
    static struct kernel reference;
    static const struct cipher cipher = {.block_bytes = 16, .reference = &reference};

    reference = kernels[PORTABLE];
    reference.traits.primitive = &cipher;
    for (size_t i = 0; i < COUNT_OF(ladder); i++)
        ladder[i].traits.primitive = i < count ? &cipher : (const void *)ladder;
    return &cipher;
}

/* A padded kernel of the ladder, called by a letter. */
static struct kernel *set_rung(size_t index, uint32_t batch, uint32_t per_pass)
{
    static const char *const names[COUNT_OF(ladder)] = {"a", "b", "c", "d", "e", "f", "g", "h"};

    ladder[index] = (struct kernel){
        {names[index], .constant_time = true}, batch, TAIL_PADDED, .code_for = ecb_alone};
    set_toy_cost(&costs,
                 (struct toy_cost){{names[index][0]}, WORK_PARALLEL, batch, .per_pass = per_pass});
    return &ladder[index];
}

static const cpu_features avx2 = CPU_SSSE3 | CPU_AVX | CPU_AVX2;

static struct cipher_plan plan_for(const struct cipher *cipher, struct kernel_policy policy)
{
    struct cipher_plan plan;

    policy.profile = &costs.profile;
    cipher_plan_make(&plan, cipher, &policy, NULL);
    return plan;
}

static struct cipher_plan quickest_plan(cpu_features features)
{
    return plan_for(&toy,
                    (struct kernel_policy){features, .constant_time = CONSTANT_TIME_PREFERRED});
}

static struct cipher_plan ladder_plan(size_t count)
{
    return plan_for(ladder_cipher(count),
                    (struct kernel_policy){CPU_ALL, .constant_time = CONSTANT_TIME_PREFERRED});
}

/* `expected` has each step's kernel and the fewest blocks of a remainder that it takes. */
static void check_steps(const struct route_step *step, const char *expected)
{
    char steps[200] = "";
    size_t length = 0;

    do
        length +=
            (size_t)snprintf(steps + length, sizeof steps - length, "%s%s:%zu",
                             length > 0 ? " " : "", step->kernel->traits.name, step->least_blocks);
    while (step++->least_blocks > 1);
    CHECK(strcmp(steps, expected) == 0, "a route goes \"%s\", not \"%s\"", steps, expected);
}

static void check_route(const struct cipher_plan *plan, enum operation operation,
                        const char *expected)
{
    check_steps(plan->routes[operation].steps, expected);
}

static void check_features(void)
{
    struct cipher_plan plan = quickest_plan(avx2);

    /* Five blocks cost 500 by table, so narrow wins; 15 cost 450 + 300, so wide does. */
    check_route(&plan, OP_CTR, "wide:15 narrow:5 table:1");
    check_route(&plan, OP_CBC_DECRYPT, "wide:15 narrow:5 table:1");
    check_route(&plan, OP_CBC_ENCRYPT, "table:1");
    check_route(&plan, OP_CFB8_ENCRYPT, "table:1");
    CHECK(plan.set_key == set_key_quickly, "speed is not preferred");
    CHECK(!plan.routes[OP_CTR].constant_time, "a table for the tail counts as constant-time");
    CHECK(route_cost(plan.routes[OP_CTR].steps, 64 + 14) == 2 * 700 + 450 + 2 * 100,
          "a run does not cost the sum of its shares");

    plan = quickest_plan(CPU_SSSE3 | CPU_AVX);
    check_route(&plan, OP_CTR, "rival:16 narrow:5 table:1");
    plan = quickest_plan(0);
    check_route(&plan, OP_CTR, "table:1");

    /* A masked batch that beats one block takes everything that it can do. */
    plan = quickest_plan(CPU_ALL);
    check_route(&plan, OP_CTR, "masked:1");
    check_route(&plan, OP_XTS_ENCRYPT, "wide:15 narrow:5 table:1");
    CHECK(!plan.routes[OP_CTR].constant_time, "a table's key schedule counts as constant-time");
}

static void check_settings(void)
{
    const struct kernel_traits *const named[] = {&kernels[RIVAL].traits, &kernels[SHY].traits};
    struct cipher_plan plan = plan_for(
        &toy, (struct kernel_policy){avx2, CONSTANT_TIME_PREFERRED, named, 2, .profile = NULL});

    check_route(&plan, OP_CTR, "rival:11 shy:2 table:1");
    check_route(&plan, OP_OFB, "shy:1");
    check_route(&plan, OP_CBC_ENCRYPT, "table:1");

    plan = plan_for(&toy, (struct kernel_policy){CPU_SSSE3, CONSTANT_TIME_PREFERRED, named, 1,
                                                 .profile = NULL});
    check_route(&plan, OP_CTR, "narrow:5 table:1");
}

static void check_has_no_table(struct kernel_policy policy)
{
    const struct cipher_plan plan = plan_for(&toy, policy);
    const char *setting = constant_time_name(policy.constant_time);

    check_route(&plan, OP_CTR, "wide:13 narrow:1");
    check_route(&plan, OP_OFB, "portable:1");
    CHECK(plan.set_key == set_key_portably, "`%s` allows a table's key schedule", setting);
    for (enum operation operation = 0; operation < OP_COUNT; operation++)
        CHECK(plan.routes[operation].constant_time, "`%s` does not hold for operation %u", setting,
              operation);
}

/* By default a table runs only when it is named, and under `required` not even then. */
static void check_tables(void)
{
    const struct kernel_traits *const table = &kernels[TABLE].traits;
    const struct cipher_plan plan =
        plan_for(&toy, (struct kernel_policy){avx2, .named = &table, .named_count = 1});

    check_route(&plan, OP_CTR, "table:1");
    CHECK(!plan.routes[OP_CTR].constant_time, "a named table counts as constant-time");
    check_has_no_table((struct kernel_policy){.features = avx2});
    check_has_no_table(
        (struct kernel_policy){avx2, CONSTANT_TIME_REQUIRED, &table, 1, .profile = NULL});
}

static void check_key_forms(void)
{
    const struct cipher_plan plan = quickest_plan(avx2);
    const struct route_step *steps = plan.routes[OP_XTS_DECRYPT].steps;

    CHECK(plan.form_count == 2 && plan.storage_bytes == 128 + 1024 + 128,
          "%zu forms take %zu bytes", plan.form_count, plan.storage_bytes);
    CHECK(steps[0].keys_offset == 128 && steps[1].keys_offset == 128 + 1024,
          "the forms do not follow the schedule, each on a cache line");
    CHECK(plan.encrypting_storage_bytes == 128 + 1024, "a key that only encrypts takes %zu bytes",
          plan.encrypting_storage_bytes);
    CHECK(plan.workspace.bytes == 0, "small forms and batches get a workspace");
    CHECK(quickest_plan(0).storage_bytes == 128, "kernels that cannot run are given storage");
}

/* The order is that of a long run's cost, whatever the order of the list or a call's fixed cost. */
static void check_ranking(void)
{
    set_rung(0, 4, 400);
    set_rung(1, 16, 800);
    set_rung(2, 8, 600);
    struct cipher_plan plan = ladder_plan(3);

    check_route(&plan, OP_CTR, "b:9 c:5 a:1");

    set_toy_cost(&costs, (struct toy_cost){"b", WORK_PARALLEL, 16, .fixed = 300, .per_pass = 800});
    plan = ladder_plan(3);
    check_route(&plan, OP_CTR, "b:13 c:5 a:1");

    /* A kernel that no profile has measured comes after even the reference. */
    ladder[1].traits.name = "unmeasured";
    plan = ladder_plan(3);
    check_route(&plan, OP_CTR, "c:5 a:1");
}

/* Within 5% the newer instructions win, wherever they are in the list. */
static void check_ties(void)
{
    for (size_t newer = 0; newer < 2; newer++) {
        for (uint32_t per_pass = 950; per_pass <= 1060; per_pass++) {
            set_rung(newer, 8, per_pass)->traits.needs = CPU_AVX2;
            set_rung(1 - newer, 8, 1000)->traits.needs = CPU_SSSE3;
            CHECK(ladder_plan(2).routes[OP_CTR].steps->kernel ==
                      &ladder[per_pass <= 1050 ? newer : 1 - newer],
                  "the wrong one of %u and 1000 wins", per_pass);
        }
        set_rung(newer, 8, 999);
        set_rung(1 - newer, 8, 1000);
        CHECK(ladder_plan(2).routes[OP_CTR].steps->kernel == &ladder[newer],
              "with equal needs, the dearer kernel wins");
        for (uint32_t per_pass = 2100; per_pass <= 2101; per_pass++) {
            set_rung(newer, 16, per_pass);
            CHECK(ladder_plan(2).routes[OP_CTR].steps->kernel ==
                      &ladder[per_pass == 2100 ? newer : 1 - newer],
                  "with equal needs, the wrong one of %u for 16 and 1000 for 8 wins", per_pass);
        }
    }
}

/* A further step must save more than 5%, and be narrower. */
static void check_small_gains(void)
{
    set_rung(0, 16, 1050);
    set_rung(1, 8, 1000);
    struct cipher_plan plan = ladder_plan(2);

    check_route(&plan, OP_CTR, "a:1");
    set_rung(1, 8, 999);
    plan = ladder_plan(2);
    check_route(&plan, OP_CTR, "a:9 b:1");

    set_rung(1, 16, 1200);
    set_toy_cost(&costs, (struct toy_cost){"a", WORK_PARALLEL, 16, .fixed = 900, .per_pass = 1000});
    plan = ladder_plan(2);
    check_route(&plan, OP_CTR, "a:2 portable:1");
}

static void check_own_schedule(void)
{
    set_rung(0, 16, 800)->set_key = set_key_quickly;
    set_toy_cost(&costs, (struct toy_cost){"a", WORK_KEY, 1, .per_pass = 5000});
    CHECK(ladder_plan(1).set_key == set_key_quickly, "the quickest kernel loses its own schedule");
    set_rung(1, 32, 800);
    CHECK(ladder_plan(2).set_key == set_key_portably, "another's schedule is not the cheapest");
}

/* What the widest kernel leaves is too short for the next two, which cost as much or more. */
static void check_idle_steps(void)
{
    set_rung(0, 64, 2500);
    set_rung(1, 32, 2500);
    set_rung(2, 16, 5000);

    const struct cipher_plan plan = ladder_plan(3);

    check_route(&plan, OP_CTR, "a:3 portable:1");
}

static void check_longest_route(void)
{
    for (uint32_t i = 0; i < COUNT_OF(ladder); i++)
        set_rung(i, 512U >> i, 2900 - 200 * i);

    const struct cipher_plan plan = ladder_plan(COUNT_OF(ladder));

    check_route(&plan, OP_CTR, "a:257 d:33 e:17 f:9 g:5 h:2 portable:1");
}

/* Each of the three needs puts a kernel off the lean route, from one byte over its limit. */
static void check_lean_routes(void)
{
    static struct key_form form = {"large", .prepare = {prepare_wide, prepare_wide}};

    set_rung(1, 8, 600);
    for (size_t over = 0; over < 2; over++) {
        for (size_t need = 0; need < 3; need++) {
            struct kernel *kernel =
                set_rung(0, STACK_BUFFER_BYTES / 16 + (need == 0 && over > 0), 1000);

            form.bytes = MAX_RESIDENT_FORM_BYTES + over;
            kernel->form = need == 1 ? &form : NULL;
            kernel->traits.workspace_bytes = need == 2 ? over : 0;

            const struct cipher_plan plan = ladder_plan(2);
            const struct route *route = &plan.routes[OP_CBC_DECRYPT];

            check_steps(route->steps, "a:9 b:1");
            check_steps(route->lean_steps, over > 0 ? "b:1" : "a:9 b:1");
            CHECK(((route->steps->needs & WORKSPACE_BIT) != 0) == (over > 0) &&
                      (plan.workspace.bytes > 0) == (over > 0),
                  "need %zu, %zu over: a workspace of %zu bytes", need, over, plan.workspace.bytes);
        }
    }

    /* The answer for `constant-time` must hold on either route. */
    set_rung(0, 128, 500);
    set_rung(1, 8, 600)->traits.constant_time = false;

    const struct cipher_plan plan = ladder_plan(2);

    check_route(&plan, OP_CTR, "a:1");
    CHECK(!plan.routes[OP_CTR].constant_time, "a table on the lean route counts as constant-time");
}

static void check_workspace_layout(void)
{
    static const struct key_form form = {"large", 2000, .prepare = {prepare_wide, prepare_wide}};
    struct kernel *kernel = set_rung(0, 128, 1000);

    kernel->form = &form;
    kernel->traits.workspace_bytes = 5000;

    struct cipher_plan plan = ladder_plan(1);
    const uint64_t bare_cost = plan.routes[OP_CTR].workspace_cost;

    CHECK(plan.storage_bytes == 0 && plan.resident_forms == 0, "a large form is in the context");
    CHECK(plan.workspace.secret_bytes == 2048 && plan.frame_offset == 2048 &&
              plan.buffer_offset == 2048 + 5056 && plan.workspace.bytes == 2048 + 5056 + 2048,
          "the form, the frame and the buffer do not follow each other, each on a cache line");

    set_toy_cost(&costs, (struct toy_cost){"a", WORK_PARALLEL, 128, 0, 1000, .preparation = 777});
    plan = ladder_plan(1);
    CHECK(bare_cost > 0 && plan.routes[OP_CTR].workspace_cost == bare_cost + 777,
          "a workspace does not cost its allocation and its keys");

    const struct kernel_traits *const named = &kernel->traits;

    plan = plan_for(ladder_cipher(1), (struct kernel_policy){.named = &named, .named_count = 1});
    CHECK(plan.routes[OP_CTR].workspace_cost == 0, "a named kernel must earn its workspace");
}

static void check_counter_cache(void)
{
    struct kernel *kernel = set_rung(0, 8, 100);

    kernel->tail = TAIL_SCALED;
    CHECK(!ladder_plan(1).may_cache_counters, "a kernel that cannot cache may");
    kernel->code_for = ecb_and_ctr;
    kernel->caching_ctr = never_run;
    for (enum constant_time setting = CONSTANT_TIME_PREFERRED; setting <= CONSTANT_TIME_REQUIRED;
         setting++) {
        const struct cipher_plan plan =
            plan_for(ladder_cipher(1), (struct kernel_policy){.constant_time = setting});

        CHECK(plan.may_cache_counters == (setting != CONSTANT_TIME_REQUIRED),
              "caching does not follow the setting");
        CHECK(plan.workspace.secret_bytes == sizeof(struct counter_cache),
              "the cache and its powers are not wiped");
    }
}

static void check_shares(void)
{
    const struct route_step wide = {&kernels[WIDE], .least_blocks = 15};
    const struct route_step narrow = {&kernels[NARROW], .least_blocks = 5};

    CHECK(route_share(&wide, 14) == 0 && route_share(&wide, 15) == 15 &&
              route_share(&wide, 64) == 64 && route_share(&wide, 78) == 64 &&
              route_share(&wide, 79) == 79,
          "a batch of 32 takes the wrong share");
    CHECK(route_share(&narrow, 28) == 24 && route_share(&narrow, 29) == 29,
          "a batch of 12 takes the wrong share");
}

int main(void)
{
    for (size_t i = 0; i < COUNT_OF(usual_costs); i++)
        set_toy_cost(&costs, usual_costs[i]);
    ladder_cipher(0);
    check_features();
    check_settings();
    check_tables();
    check_key_forms();
    check_idle_steps();
    check_ranking();
    check_ties();
    check_small_gains();
    check_own_schedule();
    check_longest_route();
    check_lean_routes();
    check_workspace_layout();
    check_counter_cache();
    check_shares();
    return check_summary();
}
