#include "pool/transfer/export_fields.h"

#include "base/bytes.h"
#include "base/error.h"
#include "base/minmax.h"
#include "base/random.h"
#include "code/format.h"
#include "crypto/crypto.h"
#include "pool/draw/handle.h"

#include <inttypes.h>
#include <stddef.h>
#include <stdio.h>

enum {
    LONGEST_MYSQL_FILE = 251, /* 255 bytes, less an ending such as ".ibd" */
    ENDING = sizeof "_take" - 1,
    SHORT_STEM = 40,
    TAG_BYTES = 8,
};

#define FIELD(name)                                                                                \
    {                                                                                              \
        "{" #name "}", offsetof(export_fields, name)                                               \
    }

static const struct {
    const char *name;
    size_t offset;
} known_fields[] = {FIELD(table),   FIELD(stem),   FIELD(tag),        FIELD(loading),
                    FIELD(pool),    FIELD(type),   FIELD(length),     FIELD(count),
                    FIELD(before),  FIELD(target), FIELD(is_foreign), FIELD(column),
                    FIELD(trigger), FIELD(bits),   FIELD(lowest),     FIELD(collation)};

char *put_script(char *out, const char *text, const export_fields *fields)
{
    while (*text) {
        if (*text != '{') {
            *out++ = *text++;
            continue;
        }
        size_t length = strcspn(text, "}") + 1;
        for (size_t i = 0; i < sizeof known_fields / sizeof *known_fields; i++)
            if (strncmp(text, known_fields[i].name, length) == 0)
                out = put_text(out, (const char *)fields + known_fields[i].offset);
        text += length;
    }
    return out;
}

static void put_hash(char *out, const void *bytes, size_t size)
{
    sha256_hash hash;
    uint8_t digest[TAG_BYTES];
    crypto_sha256_start(&hash);
    crypto_sha256_add(&hash, bytes, size);
    crypto_sha256_finish(&hash, digest, sizeof digest);
    put_hexadecimal(out, digest, sizeof digest);
}

static size_t mysql_file_length(const char *name)
{
    size_t length = 0;
    for (; *name; name++)
        length += *name == '-' || *name == '.' ? strlen("@002d") : 1;
    return length;
}

static bool starts_with(const char *name, const char *lower)
{
    while (*lower && lower_case(*name) == *lower)
        name++, lower++;
    return !*lower;
}

/* A script that cannot load would use up its values for nothing. */
static idmint_status validate_table(const char *table, idmint_export_format format,
                                    idmint_error *error)
{
    const char *reason = NULL;
    if (starts_with(table, "idmint_exports") && !table[strlen("idmint_exports")])
        reason = "scripts keep that name for their list of exports";
    else if (format == IDMINT_EXPORT_SQLITE && starts_with(table, "sqlite") &&
             (table[strlen("sqlite")] == '_' || !table[strlen("sqlite")]))
        reason = "SQLite keeps names that start with 'sqlite_' for itself";
    else if (format == IDMINT_EXPORT_MYSQL && mysql_file_length(table) > LONGEST_MYSQL_FILE)
        reason = "with so many '-' and '.', MySQL's name for its file is too long";
    return reason ? fail(error, IDMINT_INVALID,
                         "the table cannot be called '%s': %s; name another table", table, reason)
                  : IDMINT_OK;
}

static idmint_status name_table(export_fields *fields, const char *pool,
                                const idmint_export_options *options, idmint_error *error)
{
    const char *table = options->table;
    if (snprintf(fields->table, sizeof fields->table, "%s%s", table ? table : pool,
                 table ? "" : "_pool") >= (int)sizeof fields->table)
        return fail(error, IDMINT_INVALID, "'%s_pool' is too long for a table; name the table",
                    pool);
    size_t length = strlen(fields->table);
    put_hash(fields->tag, fields->table, length);
    /* MariaDB writes a view's file under a name that is one longer. */
    if (length + ENDING < sizeof fields->stem &&
        mysql_file_length(fields->table) + ENDING < LONGEST_MYSQL_FILE)
        put_text(fields->stem, fields->table);
    else
        snprintf(fields->stem, sizeof fields->stem, "%.*s_%.8s", SHORT_STEM, fields->table,
                 fields->tag);
    return validate_table(fields->table, options->format, error);
}

static idmint_status name_default(export_fields *fields, const char *given, idmint_error *error)
{
    const char *text = given ? given : "your_table.your_column";
    size_t split = strcspn(text, "."), length = strlen(text);
    if (split < length && split < sizeof fields->target &&
        length - split <= sizeof fields->column) {
        memcpy(fields->target, text, split);
        put_text(fields->column, text + split + 1);
    }
    if (validate_pool_name(fields->target, NULL) != IDMINT_OK ||
        validate_pool_name(fields->column, NULL) != IDMINT_OK || strchr(fields->column, '.'))
        return fail(error, IDMINT_INVALID,
                    "a default is for TABLE.COLUMN, each 1 to 63 ASCII letters, digits, '_' or "
                    "'-'; '%s' is not",
                    excerpt_of(text, length).text);
    put_hash(put_text(fields->trigger, "idmint_default_"), text, length);
    return IDMINT_OK;
}

static idmint_status describe_values(export_fields *fields, idmint_pool *pool, idmint_error *error)
{
    idmint_pool_info info = IDMINT_POOL_INFO;
    idmint_status status = idmint_pool_status(pool, &info, error);
    if (status != IDMINT_OK)
        return status;
    int64_t lowest = INT64_MAX, highest = info.grows ? info.grow_to : INT64_MIN;
    for (size_t i = 0; i < info.range_count; i++) {
        lowest = info.ranges[i].min < lowest ? info.ranges[i].min : lowest;
        highest = info.ranges[i].max > highest ? info.ranges[i].max : highest;
    }
    int bits = 1;
    while (bits < 64 &&
           (highest >= INT64_C(1) << (bits - 1) || lowest < -(INT64_C(1) << (bits - 1))))
        bits++;
    uint64_t length = larger((uint64_t)snprintf(NULL, 0, "%" PRId64, lowest),
                             (uint64_t)snprintf(NULL, 0, "%" PRId64, highest));
    put_text(fields->type, "bigint");
    if (pool->format) {
        length = pool->format->length;
        lowest = 0;
        snprintf(fields->type, sizeof fields->type, "varchar(%" PRIu64 ")", length);
        put_text(fields->collation, " COLLATE Latin1_General_BIN2");
    }
    snprintf(fields->length, sizeof fields->length, "%" PRIu64, length);
    snprintf(fields->bits, sizeof fields->bits, "%d", bits);
    snprintf(fields->lowest, sizeof fields->lowest, "%" PRId64, lowest);
    return IDMINT_OK;
}

idmint_status export_fields_fill(export_fields *fields, idmint_pool *pool, uint64_t count,
                                 const idmint_export_options *options, idmint_error *error)
{
    memset(fields, 0, sizeof *fields);
    uint8_t tag[TAG_BYTES];
    idmint_status status = random_bytes(tag, sizeof tag, error);
    if (status == IDMINT_OK)
        status = describe_values(fields, pool, error);
    if (status != IDMINT_OK)
        return status;
    put_hexadecimal(put_text(fields->loading, "idmint_loading_"), tag, sizeof tag);
    put_hash(fields->pool, pool->reference.identity, sizeof pool->reference.identity);

    snprintf(fields->count, sizeof fields->count, "%" PRIu64, count);
    snprintf(fields->before, sizeof fields->before, "%" PRIu64, options->first_row - 1);

    /* Release 0.1.0 noted no pool, so a script that is meant to add accepts a table with none. */
    bool adds = options->top_up || options->first_row > 1;
    const char *is_foreign = adds ? "filler <> '{pool}'" : "coalesce(filler, '') <> '{pool}'";
    if (options->take_over)
        is_foreign = "1 = 0";
    put_script(fields->is_foreign, is_foreign, fields);

    status = name_table(fields, pool->reference.name, options, error);
    return status == IDMINT_OK ? name_default(fields, options->default_for, error) : status;
}
