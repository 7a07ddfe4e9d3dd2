#include "openssl/keys/listing.h"

#include "core/bytes.h"
#include "core/text.h"
#include "core/words.h"
#include "openssl/keys/opaque_key.h"
#include "openssl/keys/properties.h"
#include "openssl/registry/provider_context.h"

static bool algorithm_exists(const OSSL_ALGORITHM *algorithm)
{
    return algorithm != NULL && algorithm->algorithm_names != NULL;
}

static size_t count_algorithms(const OSSL_ALGORITHM *algorithms)
{
    size_t count = 0;

    while (algorithms != NULL && algorithm_exists(&algorithms[count]))
        count++;
    return count;
}

void survey_begin(struct survey *survey, const struct host *host, const struct census *census,
                  int operation)
{
    *survey = (struct survey){.host = host, .census = census, .operation = operation};
    for (size_t i = 0; i < census->count; i++) {
        survey->offers[i] = peer_query(host, census->peers[i], operation);
        survey->kinds[i] = peer_is(host, census->peers[i], "default")  ? DEFAULT_PROVIDER
                           : peer_is(host, census->peers[i], "legacy") ? LEGACY_PROVIDER
                                                                       : THIRD_PARTY;
    }
}

void survey_end(const struct survey *survey)
{
    for (size_t i = 0; i < survey->census->count; i++)
        peer_unquery(survey->host, survey->census->peers[i], survey->operation, survey->offers[i]);
}

bool survey_has(const struct survey *survey, enum peer_kind kind)
{
    for (size_t i = 0; i < survey->census->count; i++)
        if (survey->kinds[i] == kind)
            return true;
    return false;
}

/* Empty at the end of the names. */
static struct word first_name(const char *names)
{
    names += *names == ':';
    return (struct word){names, (size_t)(strchrnul(names, ':') - names)};
}

static bool share_a_name(const char *names, const char *others)
{
    for (struct word a = first_name(names); a.length > 0; a = first_name(a.start + a.length))
        for (struct word b = first_name(others); b.length > 0; b = first_name(b.start + b.length))
            if (words_match(a, b))
                return true;
    return false;
}

/* How well placed a peer is to serve a name. */
struct claim {
    int rank;
    size_t peer;
};

static struct claim claim_of(const struct survey *survey, size_t peer,
                             const OSSL_ALGORITHM *algorithm)
{
    return (struct claim){
        properties_rank(survey->census->default_properties, algorithm->property_definition), peer};
}

static bool beats(struct claim a, struct claim b)
{
    return a.rank != RULED_OUT && (a.rank > b.rank || (a.rank == b.rank && a.peer < b.peer));
}

static struct claim best_claim(const struct survey *survey, const char *names, bool of_third_party)
{
    struct claim best = {RULED_OUT, 0};

    for (size_t peer = 0; peer < survey->census->count; peer++) {
        if ((survey->kinds[peer] == THIRD_PARTY) != of_third_party)
            continue;
        for (const OSSL_ALGORITHM *offer = survey->offers[peer]; algorithm_exists(offer); offer++)
            if (share_a_name(names, offer->algorithm_names) &&
                beats(claim_of(survey, peer, offer), best))
                best = claim_of(survey, peer, offer);
    }
    return best;
}

static bool goes_to_third_party(const struct survey *survey, const char *names)
{
    return beats(best_claim(survey, names, true), best_claim(survey, names, false));
}

/* Our own algorithms, in a hash table by first name, which is the same as OpenSSL's. */
struct name_set {
    const OSSL_ALGORITHM *algorithms;
    uint16_t places[512]; /* an index plus one, or 0 */
};

/* The name's place, or the empty one where it would go. */
static uint16_t *place_of(struct name_set *set, const char *names)
{
    const struct word name = first_name(names);
    size_t hash = 0;

    for (size_t i = 0; i < name.length; i++)
        hash = hash * 31 + ((uint8_t)name.start[i] & 31);
    for (;; hash++) {
        uint16_t *place = &set->places[hash % COUNT_OF(set->places)];

        if (*place == 0 ||
            words_match(name, first_name(set->algorithms[*place - 1].algorithm_names)))
            return place;
    }
}

static bool passes_on_from(const struct survey *survey, size_t peer, bool with_legacy)
{
    return survey->operation != OPERATION_KEY_MANAGEMENT &&
           (survey->kinds[peer] == DEFAULT_PROVIDER ||
            (survey->kinds[peer] == LEGACY_PROVIDER && with_legacy));
}

static void pass_on(struct listing *listing, const struct survey *survey, bool with_legacy,
                    struct relays *relays, OSSL_DISPATCH *functions)
{
    struct name_set own = {.algorithms = listing->algorithms};

    /* A name that found no room would be listed twice, and ours, being first, would still win. */
    for (size_t i = 0; i < smaller(listing->count, COUNT_OF(own.places) - 1); i++)
        *place_of(&own, listing->algorithms[i].algorithm_names) = (uint16_t)(i + 1);
    for (size_t peer = 0; peer < survey->census->count; peer++) {
        if (!passes_on_from(survey, peer, with_legacy))
            continue;

        void *provctx = peer_provctx(survey->host, survey->census->peers[peer]);

        for (const OSSL_ALGORITHM *offer = survey->offers[peer]; algorithm_exists(offer); offer++) {
            if (*place_of(&own, offer->algorithm_names) != 0 ||
                !beats(claim_of(survey, peer, offer),
                       best_claim(survey, offer->algorithm_names, true)))
                continue;

            const size_t used = relays_adapt(
                relays, survey->operation,
                (struct delegate){provctx, .functions = offer->implementation}, functions);

            if (used == 0)
                continue;
            listing->algorithms[listing->count++] =
                (OSSL_ALGORITHM){offer->algorithm_names, PROVIDER_PROPERTIES, functions,
                                 offer->algorithm_description};
            functions += used;
        }
    }
}

struct listing *listing_new(const struct survey *survey, const OSSL_ALGORITHM *own,
                            bool with_legacy, struct relays *relays)
{
    size_t candidates = 0;

    for (size_t peer = 0; peer < survey->census->count; peer++)
        if (passes_on_from(survey, peer, with_legacy))
            candidates += count_algorithms(survey->offers[peer]);

    const size_t room = count_algorithms(own) + candidates + 1;
    struct listing *listing = allocate_aligned(
        &survey->host->allocator, sizeof *listing + room * sizeof(OSSL_ALGORITHM) +
                                      candidates * MAX_RELAYED_FUNCTIONS * sizeof(OSSL_DISPATCH));

    if (listing == NULL)
        return NULL;
    *listing = (struct listing){0};
    for (; algorithm_exists(own); own++)
        if (survey->operation != OPERATION_KEY_MANAGEMENT ||
            !goes_to_third_party(survey, own->algorithm_names))
            listing->algorithms[listing->count++] = *own;
    pass_on(listing, survey, with_legacy, relays, (void *)&listing->algorithms[room]);
    listing->algorithms[listing->count] = (OSSL_ALGORITHM){0};
    return listing;
}

/* Each algorithm has names at an address of its own, in us or in the provider that it is from. */
bool listings_equal(const struct listing *a, const struct listing *b)
{
    size_t i = 0;

    while (i < a->count && a->algorithms[i].algorithm_names == b->algorithms[i].algorithm_names)
        i++;
    return i == a->count && i == b->count;
}
