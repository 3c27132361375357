/* idmint_adopt, which fills a column by a trigger: a default cannot see the row, and SQLite cannot
 * give one to a column that exists. A trigger cannot change NEW either, so it updates the row. */
#include "inspect.h"
#include "pool/draw/handle.h"

#include <string.h>

typedef struct {
    const sql_call *call;
    idmint_pool *pool;
    const char *table, *column, *scope_column, *date_column;
    exclusion_job excluded;
    idmint_status status; /* of the latest exclusion */
} adoption;

static int keep_text(void *out, sqlite3_stmt *row)
{
    return (*(char **)out = sqlite3_mprintf("%s", text_in(row, 0))) ? SQLITE_OK : SQLITE_NOMEM;
}

static idmint_status read_names(const sql_call *call, adoption *out)
{
    const char **names[] = {&out->table, &out->column, &out->scope_column, &out->date_column};
    idmint_status status = IDMINT_OK;
    for (int i = 0; status == IDMINT_OK && i < 4; i++) {
        if (i > 1 && !is_given(call, i + 1))
            continue;
        status =
            text_of(call->arguments[i + 1], i ? "a column" : "the table", names[i], call->error);
        if (status == IDMINT_OK && i > 0)
            status = run_sql(call, NULL, NULL, "SELECT \"%w\".\"%w\" FROM main.\"%w\" WHERE 0",
                             out->table, *names[i], out->table);
    }
    if (status != IDMINT_OK)
        return status;
    const idmint_pool *pool = out->pool;
    if (pool->scoped != (out->scope_column != NULL))
        return fail(call->error, IDMINT_INVALID, "pool '%s' is %s scope column was given",
                    pool->reference.name, pool->scoped ? "scoped, and no" : "not scoped, and a");
    if (out->date_column && !pool->dated)
        return fail(call->error, IDMINT_INVALID,
                    "pool '%s' prints no date, and a date column was given", pool->reference.name);
    if (call->count > 5 &&
        !(out->excluded.skips_misfits = is_word(call->arguments[5], "skip_misfits")))
        return fail(call->error, IDMINT_INVALID, "the only option is the text 'skip_misfits'");
    return IDMINT_OK;
}

/* The column's default, which stands for "no value yet" where NULL is forbidden. */
static idmint_status find_placeholder(const adoption *job, char **out)
{
    const sql_call *call = job->call;
    idmint_status status =
        run_sql(call, keep_text, out,
                "SELECT coalesce(upper(dflt_value), 'NULL') FROM pragma_table_info(%Q, 'main') "
                "WHERE name = %Q COLLATE NOCASE AND (NOT pk OR EXISTS "
                "(SELECT 1 FROM pragma_index_list(%Q, 'main') WHERE origin = 'pk'))",
                job->table, job->column, job->table);
    if (status != IDMINT_OK)
        return status;
    if (!*out)
        return fail(call->error, IDMINT_REFUSED,
                    "SQLite fills %s.%s itself, as the rowid or a generated column", job->table,
                    job->column);
    bool has_zero = false;
    const pool_record *record = &job->pool->state.order.record;
    for (size_t i = 0; i < record->range_count; i++)
        has_zero |= record->ranges[i].min <= 0 && record->ranges[i].max >= 0;
    if (!strcmp(*out, "NULL") || !strcmp(*out, "''") || !strcmp(*out, "X''") ||
        (!strcmp(*out, "0") && !has_zero))
        return IDMINT_OK;
    return fail(call->error, IDMINT_REFUSED,
                "%s.%s has a default, which can only be '', x'', or 0 if that is not in the pool",
                job->table, job->column);
}

/* Inserts would fail at random, as scopes issue the same values. */
static idmint_status refuse_lone_index(const adoption *job)
{
    char *index = NULL;
    idmint_status status =
        run_sql(job->call, keep_text, &index,
                "SELECT i.name FROM pragma_index_list(%Q, 'main') AS i WHERE i.\"unique\" AND NOT "
                "i.partial "
                "AND NOT EXISTS (SELECT 1 FROM pragma_index_info(i.name, 'main') AS k "
                "WHERE k.name IS NOT %Q COLLATE NOCASE) LIMIT 1",
                job->table, job->column);
    if (index)
        status = fail(job->call->error, IDMINT_REFUSED,
                      "%s.%s is unique by itself, but each scope issues the same values; add %s to "
                      "the index %s",
                      job->table, job->column, job->scope_column, index);
    sqlite3_free(index);
    return status;
}

static int exclude_scope(void *context, sqlite3_stmt *row)
{
    adoption *job = context;
    job->status = exclude_array(job->call, job->pool, sqlite3_column_value(row, 0),
                                sqlite3_column_value(row, 1), &job->excluded);
    return job->status == IDMINT_OK ? SQLITE_OK : INSPECTION_REFUSED;
}

static idmint_status exclude_column(adoption *job, const char *placeholder)
{
    idmint_status status = run_sql(
        job->call, exclude_scope, job,
        "SELECT json_group_array(v), s FROM (SELECT \"%w\" AS v, CASE WHEN %d THEN \"%w\" END AS s "
        "FROM main.\"%w\") WHERE v NOT NULL AND v IS NOT %s AND (s NOT NULL) = %d GROUP BY s",
        job->column, job->pool->scoped, job->scope_column ? job->scope_column : job->column,
        job->table, placeholder, job->pool->scoped);
    return job->status == IDMINT_OK ? status : job->status;
}

/* It is found by its text, since a trigger keeps its name when its table or column is renamed. */
static idmint_status drop_trigger(const adoption *job)
{
    char *name = NULL;
    idmint_status status =
        run_sql(job->call, keep_text, &name,
                "SELECT name FROM main.sqlite_master WHERE type = 'trigger' AND name GLOB "
                "'idmint_*' AND tbl_name = %Q COLLATE NOCASE AND instr(lower(sql), "
                "lower(printf(' SET \"%%w\" = idmint_draw', %Q))) LIMIT 1",
                job->table, job->column);
    if (status == IDMINT_OK && name)
        status = run_sql(job->call, NULL, NULL, "DROP TRIGGER main.\"%w\"", name);
    sqlite3_free(name);
    return status;
}

/* SQL that finds the new row. A table WITHOUT ROWID is its own index, which has no such column. */
static idmint_status find_row_test(const adoption *job, char **out)
{
    return run_sql(job->call, keep_text, out,
                   "SELECT coalesce(group_concat(printf('\"%%w\" = NEW.\"%%w\"', name, name), "
                   "' AND '), '_rowid_ = NEW._rowid_') FROM pragma_index_info(%Q, 'main')",
                   job->table);
}

static idmint_status make_trigger(const adoption *job, const char *placeholder)
{
    char *row_test = NULL;
    char *scope = sqlite3_mprintf(job->scope_column ? "NEW.\"%w\"" : "NULL", job->scope_column);
    char *date = sqlite3_mprintf(job->date_column ? ", NEW.\"%w\"" : "", job->date_column);
    idmint_status status =
        scope && date ? find_row_test(job, &row_test) : fail_memory(job->call->error);
    if (status == IDMINT_OK)
        status = run_sql(job->call, NULL, NULL,
                         "CREATE TRIGGER main.\"idmint_%w_%w\" AFTER INSERT ON \"%w\" "
                         "WHEN NEW.\"%w\" IS NULL OR NEW.\"%w\" IS %s BEGIN "
                         "UPDATE \"%w\" SET \"%w\" = idmint_draw%s(%Q, %s%s) WHERE %s; END",
                         job->table, job->column, job->table, job->column, job->column, placeholder,
                         job->table, job->column, job->pool->format ? "_code" : "",
                         job->pool->reference.name, scope, date, row_test);
    sqlite3_free(row_test);
    sqlite3_free(scope);
    sqlite3_free(date);
    return status;
}

static idmint_status adopt(const sql_call *call, adoption *job)
{
    char *placeholder = NULL;
    /* A write comes before any read, as SQLite does not wait for the lock on behalf of a reader. */
    idmint_status status = run_sql(call, NULL, NULL, "DELETE FROM main.idmint_format WHERE 0");
    /* The pool may have been dropped or extended since this connection last used it. */
    if (status == IDMINT_OK)
        status = pool_load(job->pool, &job->pool->state.order, NULL, call->error);
    if (status == IDMINT_OK)
        status = read_names(call, job);
    if (status == IDMINT_OK)
        status = find_placeholder(job, &placeholder);
    if (status == IDMINT_OK && job->scope_column)
        status = refuse_lone_index(job);
    if (status == IDMINT_OK)
        status = exclude_column(job, placeholder);
    if (status == IDMINT_OK)
        status = drop_trigger(job);
    if (status == IDMINT_OK)
        status = make_trigger(job, placeholder);
    sqlite3_free(placeholder);
    return status;
}

idmint_status sql_adopt(const sql_call *call, idmint_pool *pool)
{
    adoption job = {.call = call, .pool = pool};
    sqlite3 *database = call->state->database;
    bool is_outermost = sqlite3_get_autocommit(database);
    idmint_status status = run_sql(call, NULL, NULL, "SAVEPOINT idmint_adopt");
    if (status != IDMINT_OK)
        return status;
    status = adopt(call, &job);
    if (status == IDMINT_OK)
        status = run_sql(call, NULL, NULL, "RELEASE idmint_adopt");
    if (status == IDMINT_OK)
        give_exclusion(call, &job.excluded);
    else /* A commit that readers hold up would fail again, and leave the transaction open. */
        sqlite3_exec(database,
                     is_outermost ? "ROLLBACK" : "ROLLBACK TO idmint_adopt; RELEASE idmint_adopt",
                     NULL, NULL, NULL);
    return status;
}
