/* Up to release 0.2.0, idmint_time wrote 2012-05-21T15:24:08.821278Z. SQLite goes on trusting the
 * indexes and generated columns that hold such results, and may answer from them with no call to
 * the function. So they are found, by a few rows of each, and rebuilt as the extension loads. */
#include "inspect.h"

#include <ctype.h>
#include <string.h>

/* A visitor's code for a row that does not agree with the function. */
enum { STALE = SQLITE_MISMATCH };

typedef struct {
    sqlite3 *database;
    const char *schema, *table, *definition;
    const char *own_order; /* a clause that keeps a query away from the table's indexes */
    sqlite3_str *repair;
} survey;

/* The end of the word, quotation, comment or single character at the start of some SQL. */
static const char *after_token(const char *at)
{
    const char quote[] = {(char)(*at == '[' ? ']' : *at), '\0'};
    bool is_quoted = strchr("'\"`[", *at);
    const char *closer = is_quoted                   ? quote
                         : strncmp(at, "--", 2) == 0 ? "\n"
                         : strncmp(at, "/*", 2) == 0 ? "*/"
                                                     : NULL;
    const char *end = closer ? strstr(at + 2 - is_quoted, closer) : at;
    if (closer)
        return end ? end + strlen(closer) : at + strlen(at);
    while (isalnum((unsigned char)*end) || *end == '_' || *end == '$' || *end & 0x80)
        end++;
    return end > at ? end : at + 1;
}

static bool is_token(const char *at, const char *token)
{
    size_t length = strlen(token);
    return sqlite3_strnicmp(at, token, (int)length) == 0 && after_token(at) == at + length;
}

/* Where the token next stands, or the end. */
static const char *find_token(const char *at, const char *token)
{
    while (*at && !is_token(at, token))
        at = after_token(at);
    return at;
}

/* Copies what the parenthesis at `at` encloses, less the ASC or DESC after an index's key. */
static const char *copy_group(const char *at, sqlite3_str *out)
{
    int depth = 1;
    char previous = '(';
    for (at += *at != '\0'; *at && (depth += (*at == '(') - (*at == ')')); at = after_token(at)) {
        bool may_be_column = strchr("(,|+-=<>", previous);
        if (may_be_column || !(is_token(at, "ASC") || is_token(at, "DESC")))
            sqlite3_str_append(out, at, (int)(after_token(at) - at));
        if (!isspace((unsigned char)*at))
            previous = *at;
    }
    return at;
}

static int note_stale(void *context, sqlite3_stmt *row)
{
    (void)context, (void)row;
    return STALE;
}

/* STALE if `fault` holds for the first or the last row that meets `condition` and gives an ID to a
 * call of idmint_time in `definition`. `fault` finds that row's `columns` in idmint_row. */
static int try_rows(const survey *current, const char *definition, const char *columns,
                    const char *condition, const char *fault)
{
    sqlite3_str *list = sqlite3_str_new(NULL);
    for (const char *at = definition; *(at = find_token(at, "idmint_time"));) {
        sqlite3_str_appendall(list, "idmint_time(");
        at = copy_group(find_token(at, "("), list);
        sqlite3_str_appendall(list, ") NOTNULL OR ");
    }
    sqlite3_str_appendall(list, "0");
    char *has_time = sqlite3_str_finish(list);
    int code = has_time && columns && fault ? SQLITE_OK : SQLITE_NOMEM;
    for (int last = 0; code == SQLITE_OK && last <= 1 && strcmp(has_time, "0") != 0; last++)
        code = each_row(current->database, note_stale, NULL,
                        "WITH idmint_row AS (SELECT %s FROM \"%w\".\"%w\" %s "
                        "  WHERE (%s\n) AND (%s) %s LIMIT 1) "
                        "SELECT 1 FROM idmint_row WHERE %s",
                        columns, current->schema, current->table, current->own_order, condition,
                        has_time, last ? "ORDER BY _rowid_ DESC" : "", fault);
    sqlite3_free(has_time);
    return code;
}

/* An index is stale if a row cannot be found in it. */
static int try_index(void *context, sqlite3_stmt *row)
{
    const survey *current = context;
    const char *definition = text_in(row, 1);
    sqlite3_str *list = sqlite3_str_new(NULL);
    const char *where = find_token(copy_group(find_token(definition, "("), list), "WHERE");
    const char *condition = *where ? after_token(where) : "1";
    char *keys = sqlite3_str_finish(list);
    char *fault =
        sqlite3_mprintf("NOT EXISTS (SELECT 1 FROM \"%w\".\"%w\" INDEXED BY \"%w\" "
                        "WHERE (%s\n) AND (%s) IS (SELECT * FROM idmint_row))",
                        current->schema, current->table, text_in(row, 0), condition, keys);
    if (!*find_token(definition, "idmint_time")) /* its keys may be generated columns */
        definition = current->definition;
    int code = try_rows(current, definition, keys, condition, fault);
    sqlite3_free(fault);
    sqlite3_free(keys);
    return code;
}

/* `names` lists the generated columns, whose expressions follow each AS of the definition. */
static int try_columns(const survey *current, const char *names)
{
    sqlite3_str *list = sqlite3_str_new(NULL);
    sqlite3_str_appendf(list, "(%s, 1) IS (", names);
    for (const char *at = current->definition; *(at = find_token(at, "AS"));) {
        do
            at = after_token(at);
        while (isspace((unsigned char)*at) || *at == '-' || *at == '/');
        if (*at == '(') {
            at = copy_group(at, list);
            sqlite3_str_appendall(list, ", ");
        }
    }
    sqlite3_str_appendall(list, "1) AS agrees");
    char *comparison = sqlite3_str_finish(list);
    int code = try_rows(current, current->definition, comparison, "1", "NOT agrees");
    sqlite3_free(comparison);
    return code;
}

#define QUOTED_NAME "printf('\"%%w\"', name)"

static int survey_table(void *context, sqlite3_stmt *row)
{
    enum { NAME, DEFINITION, OWN_ORDER, GENERATED_COLUMNS, PLAIN_COLUMN };
    survey *current = context;
    const char *schema = current->schema, *table = current->table = text_in(row, NAME);
    const char *generated = text_in(row, GENERATED_COLUMNS), *plain = text_in(row, PLAIN_COLUMN);
    current->definition = text_in(row, DEFINITION);
    current->own_order = text_in(row, OWN_ORDER);
    int code = *generated ? try_columns(current, generated) : SQLITE_OK;
    /* An update works out all generated columns anew, but needs sound indexes and may miss some. */
    if (code == STALE)
        sqlite3_str_appendf(current->repair,
                            "REINDEX \"%w\".\"%w\"; UPDATE OR ABORT \"%w\".\"%w\" SET %s = %s;",
                            schema, table, schema, table, plain, plain);
    if (code == SQLITE_OK)
        code = each_row(current->database, try_index, context,
                        "SELECT name, coalesce(sql, ("
                        "  SELECT '(' || group_concat(" QUOTED_NAME ") || ')' "
                        "  FROM pragma_index_info(i.name, %Q))) "
                        "FROM \"%w\".sqlite_master AS i WHERE type = 'index' AND tbl_name = %Q",
                        schema, schema, table);
    if (code == STALE)
        sqlite3_str_appendf(current->repair, "REINDEX \"%w\".\"%w\";", schema, table);
    return code == STALE ? SQLITE_OK : code;
}

/* A table WITHOUT ROWID ignores NOT INDEXED. Its key is the index that the schema leaves out. */
static int survey_database(void *context, sqlite3_stmt *row)
{
    survey *current = context;
    const char *schema = current->schema = text_in(row, 1);
    return each_row(
        current->database, survey_table, context,
        "WITH object AS (SELECT * FROM \"%w\".sqlite_master) SELECT name, sql, "
        "coalesce((SELECT 'INDEXED BY ' || " QUOTED_NAME " FROM pragma_index_list(t.name, %Q) "
        "  WHERE name NOT IN (SELECT name FROM object)), 'NOT INDEXED'), "
        "(SELECT group_concat(" QUOTED_NAME ") FROM pragma_table_xinfo(t.name, %Q) WHERE hidden), "
        "(SELECT " QUOTED_NAME " FROM pragma_table_info(t.name, %Q) ORDER BY pk) "
        "FROM object AS t WHERE type = 'table' AND rootpage > 0 "
        "AND name IN (SELECT tbl_name FROM object "
        "  WHERE rootpage > 0 AND sql LIKE '%%idmint_time%%')",
        schema, schema, schema, schema);
}

/* Gives the script that rebuilds what is stale, to be freed, or NULL if nothing is. */
static int plan_repair(extension_state *state, char **script)
{
    survey all = {.database = state->database, .repair = sqlite3_str_new(NULL)};
    state->inspecting = true;
    int code = each_database(state->database, survey_database, &all);
    state->inspecting = false;
    code = code == SQLITE_OK ? sqlite3_str_errcode(all.repair) : code;
    *script = sqlite3_str_finish(all.repair);
    state->times_are_fresh = code == SQLITE_OK && !*script;
    return code;
}

/* All or nothing, and with no triggers, since no row changes in meaning. */
static int run_repair(sqlite3 *database, const char *script)
{
    int had_triggers, joins = !sqlite3_get_autocommit(database);
    int code =
        sqlite3_exec(database, joins ? "SAVEPOINT idmint" : "BEGIN IMMEDIATE", NULL, NULL, NULL);
    if (code != SQLITE_OK)
        return code;
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_TRIGGER, -1, &had_triggers);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    code = sqlite3_exec(database, script, NULL, NULL, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_TRIGGER, had_triggers, NULL);
    if (code == SQLITE_OK)
        code = sqlite3_exec(database, joins ? "RELEASE idmint" : "COMMIT", NULL, NULL, NULL);
    if (code != SQLITE_OK)
        sqlite3_exec(database, joins ? "ROLLBACK TO idmint; RELEASE idmint" : "ROLLBACK", NULL,
                     NULL, NULL);
    return code;
}

#define STALE_TIMES                                                                                \
    "an index or a generated column holds idmint_time in the form of release 0.2.0; load idmint "  \
    "once with write access, which rebuilds it"

int rebuild_stored_times(extension_state *state, char **message)
{
    char *script;
    int code = SQLITE_OK;
    if (plan_repair(state, &script) == SQLITE_OK && script) {
        state->times_are_fresh = true;
        code = run_repair(state->database, script);
        state->times_are_fresh = code == SQLITE_OK;
    }
    sqlite3_free(script);
    if (code != SQLITE_OK)
        *message = sqlite3_mprintf(STALE_TIMES " (%s)", sqlite3_errstr(code));
    return code;
}

idmint_status refuse_stale_times(const sql_call *call)
{
    if (call->state->times_are_fresh || call->state->inspecting)
        return IDMINT_OK;
    char *script;
    int code = plan_repair(call->state, &script);
    sqlite3_free(script);
    if (code != SQLITE_OK)
        return fail_inspecting(call, code);
    return call->state->times_are_fresh ? IDMINT_OK
                                        : fail(call->error, IDMINT_REFUSED, STALE_TIMES);
}
