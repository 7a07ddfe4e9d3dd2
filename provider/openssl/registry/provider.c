/* The entry point, and the provider's answers about itself. */
#include "openssl/registry/provider_context.h"

#include <stdlib.h>

#include "core/ia32cap.h"
#include "core/multiplier.h"
#include "openssl/host/fetch_cache.h"
#include "openssl/host/peers.h"
#include "openssl/keys/passing_on.h"
#include "openssl/registry/registry.h"

static OSSL_FUNC_provider_teardown_fn teardown;
static OSSL_FUNC_provider_gettable_params_fn gettable_params;
static OSSL_FUNC_provider_get_params_fn get_params;
static OSSL_FUNC_provider_query_operation_fn query_operation;
static OSSL_FUNC_provider_unquery_operation_fn unquery_operation;

static void teardown(void *provctx)
{
    struct provider *provider = provctx;
    const struct allocator allocator = provider->host.allocator;

    passing_on_free(provider->passing_on);
    registry_free(provider->registry, &allocator);
    host_unbind(&provider->host);
    release_aligned(&allocator, provider);
}

DEFINE_PARAMS(gettable_params, OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_NAME, NULL, 0),
              OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_VERSION, NULL, 0),
              OSSL_PARAM_utf8_ptr(OSSL_PROV_PARAM_BUILDINFO, NULL, 0),
              OSSL_PARAM_int(OSSL_PROV_PARAM_STATUS, NULL))

static bool get_param(const struct provider *provider, OSSL_PARAM *param)
{
    if (param_is(param, OSSL_PROV_PARAM_NAME))
        return param_set_text(param, "sliced");
    if (param_is(param, OSSL_PROV_PARAM_VERSION))
        return param_set_text(param, SLICED_VERSION);
    if (param_is(param, OSSL_PROV_PARAM_BUILDINFO))
        return param_set_text(param, provider->buildinfo);
    if (param_is(param, OSSL_PROV_PARAM_STATUS))
        return param_set_uint(param, 1);
    return true;
}

static int get_params(void *provctx, OSSL_PARAM params[])
{
    const struct provider *provider = provctx;

    for (OSSL_PARAM *param = params; param_exists(param); param++)
        if (!get_param(provider, param))
            return FAIL(&provider->host, PROV_R_FAILED_TO_SET_PARAMETER);
    return true;
}

static const OSSL_ALGORITHM *query_operation(void *provctx, int operation_id, int *no_store)
{
    const struct provider *provider = provctx;

    *no_store = 0;
    peers_may_have_changed(&provider->host);
    if (operation_id == OSSL_OP_RAND)
        fetch_ahead_of_generator(&provider->host);
    return passing_on_query(provider->passing_on, operation_id,
                            registry_algorithms(provider->registry, operation_id), no_store);
}

static void unquery_operation(void *provctx, int operation_id, const OSSL_ALGORITHM *algorithms)
{
    const struct provider *provider = provctx;

    passing_on_unquery(provider->passing_on, operation_id, algorithms);
}

/* Opaque keys came with 3.5. With no cipher of ours, the default provider's keys fit them all. */
static bool start_passing_on(struct provider *provider)
{
    if (!host_is_at_least(&provider->host, 3, 5) ||
        registry_algorithms(provider->registry, OSSL_OP_CIPHER) == NULL)
        return true;
    provider->passing_on = passing_on_new(&provider->host);
    return provider->passing_on != NULL;
}

static void read_settings(struct provider *provider)
{
    struct setting_text texts[SETTING_COUNT] = {0};

    for (size_t i = 0; i < SETTING_COUNT; i++) {
        texts[i].from_file = host_text(&provider->host, setting_names[i].key);
        texts[i].from_environment = secure_getenv(setting_names[i].variable);
    }
    settings_parse(&provider->settings, texts, stderr);
}

static void read_cpu(struct provider *provider)
{
    struct host *host = &provider->host;
    const struct settings *settings = &provider->settings;
    struct cpu_report report = cpu_read_report();
    const struct cpu_model model = cpu_model_of(&report);

    if ((cpu_decode(&report) & CPU_AVX512) != 0)
        wipe_high_vectors_too();
    multiplier_set_even(cpu_multiplies_evenly(&report));
    /* OpenSSL heeds it in set-user-ID programs too. */
    ia32cap_apply(&report, getenv("OPENSSL_ia32cap"),
                  host_is_at_least(host, 3, 5) ? IA32CAP_FIVE_WORDS : IA32CAP_TWO_WORDS);
    host->uses_sm4_instructions = host_is_at_least(host, 3, 6) && cpu_has_sm4(&report);
    provider->policy = (struct kernel_policy){
        .features = cpu_without(cpu_decode(&report), settings->disabled),
        .constant_time = settings->constant_time,
        .named = settings->named,
        .named_count = settings->named_count,
        .profile = settings->profile != NULL ? settings->profile : profile_for(&model),
        .avoids_512_bits = cpu_is_slowed_by_512_bits(&model),
    };
}

static void add_to_buildinfo(struct provider *provider, const char *separator, const char *text)
{
    char *info = provider->buildinfo;

    strncat(info, separator, sizeof provider->buildinfo - 1 - strlen(info));
    strncat(info, text, sizeof provider->buildinfo - 1 - strlen(info));
}

static void write_buildinfo(struct provider *provider)
{
    add_to_buildinfo(provider, "features: ", SLICED_ASM ? "sse2" : "none");
    for (size_t i = 0; i < CPU_FEATURE_COUNT; i++)
        if ((provider->policy.features >> i & 1) != 0)
            add_to_buildinfo(provider, " ", cpu_feature_name(i));
    add_to_buildinfo(provider,
                     "; constant-time: ", constant_time_name(provider->policy.constant_time));
    add_to_buildinfo(provider, "; tuning: ", provider->policy.profile->name);
    add_to_buildinfo(provider, ", ", provider->policy.profile->source);
}

__attribute__((visibility("default"))) int OSSL_provider_init(const OSSL_CORE_HANDLE *handle,
                                                              const OSSL_DISPATCH *in,
                                                              const OSSL_DISPATCH **out,
                                                              void **provctx)
{
    static const OSSL_DISPATCH functions[] = {
        DISPATCH(OSSL_FUNC_PROVIDER_TEARDOWN, teardown),
        DISPATCH(OSSL_FUNC_PROVIDER_GETTABLE_PARAMS, gettable_params),
        DISPATCH(OSSL_FUNC_PROVIDER_GET_PARAMS, get_params),
        DISPATCH(OSSL_FUNC_PROVIDER_QUERY_OPERATION, query_operation),
        DISPATCH(OSSL_FUNC_PROVIDER_UNQUERY_OPERATION, unquery_operation),
        {0},
    };
    struct host host;

    if (!host_bind(&host, handle, in))
        return false;

    struct provider *provider = host_allocate(&host, sizeof *provider);

    if (provider == NULL) {
        host_unbind(&host);
        return false;
    }
    *provider = (struct provider){.host = host};
    read_settings(provider);
    read_cpu(provider);
    write_buildinfo(provider);

    provider->registry = registry_new(provider);
    if (provider->registry == NULL || !start_passing_on(provider)) {
        teardown(provider);
        return false;
    }
    *out = functions;
    *provctx = provider;
    return true;
}
