#include "openssl/keys/properties.h"

#include "core/text.h"

#define SPACES " \t\r\n\v\f"

struct clause {
    char prefix; /* '?' for optional, '-' for ignored, or none */
    bool is_negated;
    struct word name;
    struct word value;
};

/* Moves `text` past what it returns. */
static struct word take_value(const char **text)
{
    const char *start = *text + strspn(*text, SPACES);
    const bool is_quoted = *start == '"' || *start == '\'';
    const char quote[] = {*start, '\0'};
    const struct word value = {start + is_quoted,
                               strcspn(start + is_quoted, is_quoted ? quote : "," SPACES)};

    *text = value.start + value.length;
    return value;
}

/* Moves `text` past the clause and its comma. */
static struct clause take_clause(const char **text)
{
    struct clause clause = {.value = word_of("yes")};
    const char *at = *text + strspn(*text, SPACES);

    if (*at == '?' || *at == '-')
        clause.prefix = *at++;
    clause.name = (struct word){at, strcspn(at, "!=," SPACES)};
    at += clause.name.length;
    at += strspn(at, SPACES);
    clause.is_negated = *at == '!';
    at += clause.is_negated;
    if (*at == '=') {
        at++;
        clause.value = take_value(&at);
    }
    at += strcspn(at, ",");
    *text = at + (*at == ',');
    return clause;
}

static struct word defined_value(const char *definition, struct word name)
{
    while (definition != NULL && *definition != '\0') {
        const struct clause clause = take_clause(&definition);

        if (words_match(clause.name, name))
            return clause.value;
    }
    return word_of("no");
}

static bool holds(struct clause clause, const char *definition)
{
    return words_match(defined_value(definition, clause.name), clause.value) != clause.is_negated;
}

int properties_rank(const char *query, const char *definition)
{
    int rank = 0;

    while (*query != '\0') {
        const struct clause clause = take_clause(&query);

        if (clause.prefix == '-')
            continue;
        if (holds(clause, definition))
            rank++;
        else if (clause.prefix != '?')
            return RULED_OUT;
    }
    return rank;
}

bool properties_all_hold(const char *query, const char *definition)
{
    while (*query != '\0') {
        const struct clause clause = take_clause(&query);

        if (clause.prefix != '-' && !holds(clause, definition))
            return false;
    }
    return true;
}
