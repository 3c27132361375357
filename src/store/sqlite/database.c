/* Statements, errors and the tables. */
#include "store/sqlite/database.h"

#include "base/error.h"

#include <errno.h>
#include <inttypes.h>

/* Version 2 has the same tables as 1. It keeps out releases that would delete a dropped pool. */
enum { FORMAT_VERSION = 2 };

/* Inside a host's statement these are not one transaction, so the version comes last. */
static const char schema[] =
    "CREATE TABLE IF NOT EXISTS main.idmint_heads ("
    "id INTEGER PRIMARY KEY, name TEXT NOT NULL, head BLOB NOT NULL);"
    "CREATE TABLE IF NOT EXISTS main.idmint_pages ("
    "pool INTEGER NOT NULL, number INTEGER NOT NULL, data BLOB NOT NULL, "
    "PRIMARY KEY (pool, number));"
    "CREATE TABLE IF NOT EXISTS main.idmint_claims ("
    "space TEXT NOT NULL, code INTEGER NOT NULL, holder BLOB NOT NULL, hostname TEXT NOT NULL, "
    "valid_from INTEGER NOT NULL, valid_until INTEGER NOT NULL, revision INTEGER NOT NULL, "
    "PRIMARY KEY (space, code));"
    "CREATE TABLE IF NOT EXISTS main.idmint_format ("
    "id INTEGER PRIMARY KEY, version INTEGER NOT NULL, note TEXT NOT NULL);"
    "INSERT OR IGNORE INTO main.idmint_format "
    "VALUES (1, 2, 'Editing the idmint tables can make values repeat.');";

/* SQLite reports a read that the disk refused as corruption. */
static bool has_disk_failed(sqlite3 *database)
{
    int cause = 0;
    sqlite3_file_control(database, "main", SQLITE_FCNTL_LAST_ERRNO, &cause);
    return cause == EIO;
}

idmint_status database_failure(sqlite_store *store, int code, idmint_error *error)
{
    const char *label = store->ledger.label;
    int latest = sqlite3_extended_errcode(store->database);
    bool described = (latest & 0xFF) == (code & 0xFF);
    const char *cause = described ? sqlite3_errmsg(store->database) : sqlite3_errstr(code);
    store->failure = described ? latest : code;
    switch (code & 0xFF) {
    case SQLITE_NOMEM:
        return fail_memory(error);
    case SQLITE_BUSY:
    case SQLITE_LOCKED:
    case SQLITE_PROTOCOL:
        return fail(error, IDMINT_UNAVAILABLE,
                    "%s is busy, and did not come free within the time limit: %s", label, cause);
    case SQLITE_NOTADB:
        return fail(error, IDMINT_DAMAGED, "%s is not an SQLite database", label);
    case SQLITE_CORRUPT:
        if (has_disk_failed(store->database))
            return fail(error, IDMINT_SYSTEM, "cannot read %s: disk I/O error", label);
        return fail(error, IDMINT_DAMAGED, "%s is damaged: %s", label, cause);
    case SQLITE_ERROR:
    case SQLITE_CONSTRAINT:
        return fail(error, IDMINT_DAMAGED, "%s is not as idmint wrote it: %s", label, cause);
    default:
        return fail(error, IDMINT_SYSTEM, "cannot use %s: %s", label, cause);
    }
}

idmint_status database_execute(sqlite_store *store, const char *script, idmint_error *error)
{
    int code = sqlite3_exec(store->database, script, NULL, NULL, NULL);
    return code == SQLITE_OK ? IDMINT_OK : database_failure(store, code, error);
}

static int bind(sqlite3_stmt *statement, int place, const parameter *value)
{
    if (value->type == SQLITE_INTEGER)
        return sqlite3_bind_int64(statement, place, value->number);
    if (value->type == SQLITE_TEXT)
        return sqlite3_bind_text(statement, place, value->bytes, -1, SQLITE_STATIC);
    return sqlite3_bind_blob64(statement, place, value->bytes, value->size, SQLITE_STATIC);
}

idmint_status database_query(sqlite_store *store, const char *sql, const parameter *parameters,
                             row_reader *read, void *context, idmint_error *error)
{
    sqlite3_stmt *statement;
    int code = sqlite3_prepare_v2(store->database, sql, -1, &statement, NULL);
    for (int i = 0; parameters && code == SQLITE_OK && i < sqlite3_bind_parameter_count(statement);
         i++)
        code = bind(statement, i + 1, &parameters[i]);
    idmint_status status = IDMINT_OK;
    while (status == IDMINT_OK && (code == SQLITE_OK || code == SQLITE_ROW)) {
        code = sqlite3_step(statement);
        if (code == SQLITE_ROW && read)
            status = read(context, statement, error);
    }
    if (status == IDMINT_OK && code != SQLITE_DONE)
        status = database_failure(store, code, error);
    sqlite3_finalize(statement);
    return status;
}

idmint_status integer_in_row(void *context, sqlite3_stmt *row, idmint_error *error)
{
    (void)error;
    *(int64_t *)context = sqlite3_column_int64(row, 0);
    return IDMINT_OK;
}

idmint_status database_enter(sqlite_store *store, ledger_intent intent, idmint_error *error)
{
    store->tables = TABLES_UNKNOWN;
    return store->owner ? store->owner->enter(store, intent, error) : IDMINT_OK;
}

idmint_status database_leave(sqlite_store *store, idmint_status status, idmint_error *error)
{
    int code = sqlite3_blob_close(store->held);
    store->held = NULL;
    if (status == IDMINT_OK && code != SQLITE_OK)
        status = database_failure(store, code, error);
    return store->owner ? store->owner->leave(store, status, error) : status;
}

/* Gives 0 if the tables are not there, or if making them was cut short. */
static idmint_status read_version(sqlite_store *store, int64_t *version, idmint_error *error)
{
    int64_t found = 0;
    idmint_status status = database_query(
        store, "SELECT count(*) FROM main.sqlite_master WHERE name = 'idmint_format'", NULL,
        integer_in_row, &found, error);
    if (status != IDMINT_OK || found == 0)
        return status;
    return database_query(store, "SELECT version FROM main.idmint_format WHERE id = 1", NULL,
                          integer_in_row, version, error);
}

idmint_status database_find_tables(sqlite_store *store, idmint_error *error)
{
    if (store->tables != TABLES_UNKNOWN)
        return IDMINT_OK;
    int64_t version = 0;
    idmint_status status = store->database ? read_version(store, &version, error) : IDMINT_OK;
    if (status != IDMINT_OK)
        return status;
    if (version > FORMAT_VERSION)
        return fail(error, IDMINT_TOO_NEW,
                    "%s has format %" PRId64 " and this release reads up to %d; upgrade idmint",
                    store->ledger.label, version, FORMAT_VERSION);
    if (version < 0)
        return fail(error, IDMINT_DAMAGED, "the format number in %s is damaged",
                    store->ledger.label);
    store->tables = version == 0 ? TABLES_ABSENT : TABLES_PRESENT;
    return IDMINT_OK;
}

idmint_status database_raise_format(sqlite_store *store, idmint_error *error)
{
    return database_query(store, "UPDATE main.idmint_format SET version = ?1 WHERE version < ?1",
                          (parameter[]){INTEGER_PARAMETER(FORMAT_VERSION)}, NULL, NULL, error);
}

static int hold_transaction(sqlite_store *store)
{
    return sqlite3_blob_open(store->database, "main", "idmint_format", "note", 1, 1, &store->held);
}

idmint_status database_enter_tables(sqlite_store *store, ledger_intent intent, idmint_error *error)
{
    idmint_status status = database_enter(store, intent, error);
    if (status != IDMINT_OK)
        return status;
    /* The write lock comes first: SQLite does not wait for it on behalf of a reader. */
    bool writing = intent != LEDGER_READ && store->database;
    int code = writing ? hold_transaction(store) : SQLITE_OK;
    if (code != SQLITE_OK && code != SQLITE_ERROR)
        return database_failure(store, code, error);
    status = database_find_tables(store, error);
    if (status == IDMINT_OK && store->tables == TABLES_ABSENT && intent == LEDGER_CREATE) {
        status = database_execute(store, schema, error);
        store->tables = TABLES_PRESENT;
    }
    if (status != IDMINT_OK || !writing || store->held || store->tables == TABLES_ABSENT)
        return status;
    code = hold_transaction(store);
    return code == SQLITE_OK ? IDMINT_OK : database_failure(store, code, error);
}
