/* Heads and pages as rows. */
#include "store/sqlite/database.h"

#include "base/array.h"
#include "base/error.h"
#include "base/minmax.h"
#include "os/os.h"
#include "store/sqlite/borrowed.h"
#include "store/sqlite/defaults.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* FNV-1a. A rowid that follows from the name lets blob I/O find a head with no statement, and with
 * no cache for a rollback to spoil. The head holds the name, so a clash is refused. */
static int64_t row_of(const char *name)
{
    uint64_t hash = UINT64_C(0xCBF29CE484222325);
    for (; *name; name++)
        hash = (hash ^ (unsigned char)*name) * UINT64_C(0x100000001B3);
    return (int64_t)(hash >> 1);
}

static idmint_status find_row(sqlite_store *store, int64_t *found, idmint_error *error)
{
    *found = 0;
    idmint_status status = database_find_tables(store, error);
    if (status != IDMINT_OK || store->tables == TABLES_ABSENT)
        return status;
    return database_query(store, "SELECT 1 FROM main.idmint_heads WHERE id = ?",
                          (parameter[]){INTEGER_PARAMETER(store->row)}, integer_in_row, found,
                          error);
}

static idmint_status copy_head(void *context, sqlite3_stmt *row, idmint_error *error)
{
    stored_head *head = context;
    const void *bytes = sqlite3_column_blob(row, 0);
    size_t size = (size_t)sqlite3_column_bytes(row, 0);
    head->size = larger(size, 1);
    if (bytes)
        memcpy(head->bytes, bytes, smaller(size, LEDGER_HEAD_SIZE));
    return bytes || size == 0 ? IDMINT_OK : fail_memory(error);
}

static int hold_head(sqlite_store *store, ledger_intent intent)
{
    return sqlite3_blob_open(store->database, "main", "idmint_heads", "head", store->row,
                             intent != LEDGER_READ, &store->held);
}

static idmint_status read_head(sqlite_store *store, ledger_intent intent, stored_head *head,
                               idmint_error *error)
{
    int code = hold_head(store, intent);
    if (code == SQLITE_ERROR) {
        /* Most likely there is no such row or table, unless it was made this very moment. */
        int64_t found;
        idmint_status status = find_row(store, &found, error);
        if (status != IDMINT_OK || !found)
            return status;
        code = hold_head(store, intent);
    }
    if (code != SQLITE_OK)
        return database_failure(store, code, error);
    int size = sqlite3_blob_bytes(store->held);
    /* An empty head is a damaged pool and not a missing one. */
    head->size = size > 0 ? (size_t)size : 1;
    code = sqlite3_blob_read(store->held, head->bytes,
                             size < LEDGER_HEAD_SIZE ? size : LEDGER_HEAD_SIZE, 0);
    return code == SQLITE_OK ? IDMINT_OK : database_failure(store, code, error);
}

/* A borrowed connection stays with the file that it opened, so it looks only once. */
static void find_home(sqlite_store *store)
{
    store_connection *connection = &store->ledger.connection;
    if (!store->owner && (connection->file || connection->in_memory))
        return;
    /* SQLite's name for the file has no links, so all programs agree on what lies beside it. */
    if (store->database) {
        const char *file = sqlite3_db_filename(store->database, "main");
        connection->in_memory = !file || !os_is_absolute(file);
        if (!connection->in_memory && snprintf(store->file, sizeof store->file, "%s", file) > 0)
            connection->file = store->file;
    }
    uint64_t birth[OS_BIRTH_WORDS] = {0};
    bool is_known = connection->in_memory || os_path_birth(connection->file, birth) == OS_OK;
    store->ledger.home.place = is_known ? ledger_place(0, birth, sizeof birth) : 0;
}

/* It changes with every commit, and with no rollback. */
static uint64_t transaction_of(const sqlite_store *store)
{
    unsigned version = 0;
    if (store->owner)
        return 0;
    sqlite3_file_control(store->database, "main", SQLITE_FCNTL_DATA_VERSION, &version);
    return (uint64_t)version + 1;
}

static int note_wal(void *is_wal, int count, char **values, char **names)
{
    (void)count, (void)names;
    *(bool *)is_wal = values[0] && strcmp(values[0], "wal") == 0;
    return 0;
}

static idmint_status enter_pool(sqlite_store *store, ledger_intent intent, stored_head *head,
                                idmint_error *error)
{
    if (intent == LEDGER_CREATE) {
        idmint_status status = database_enter_tables(store, intent, error);
        return status == IDMINT_OK
                   ? database_query(store, "SELECT head FROM main.idmint_heads WHERE id = ?",
                                    (parameter[]){INTEGER_PARAMETER(store->row)}, copy_head, head,
                                    error)
                   : status;
    }
    idmint_status status = database_enter(store, intent, error);
    if (status == IDMINT_OK && store->database)
        status = read_head(store, intent, head, error);
    /* A borrowed connection's draws have only the version in the head, which costs no statement. */
    if (status == IDMINT_OK && intent == LEDGER_READ)
        status = database_find_tables(store, error);
    if (status == IDMINT_OK && head->size > 0 && store->tables == TABLES_ABSENT)
        return fail(error, IDMINT_DAMAGED, "%s is damaged: it has pools but no format number",
                    store->ledger.label);
    return status;
}

static idmint_status begin(ledger_store *ledger, const char *name, ledger_intent intent,
                           unsigned attempt, stored_head *head, idmint_error *error)
{
    (void)attempt;
    sqlite_store *store = (sqlite_store *)ledger;
    store->name = name;
    store->row = row_of(name);
    idmint_status status = enter_pool(store, intent, head, error);
    store->writes_in_place = intent != LEDGER_CREATE && head->size == LEDGER_HEAD_SIZE;
    if (status == IDMINT_OK) {
        find_home(store);
        ledger->transaction = transaction_of(store);
        ledger->may_lag = false;
        if (!store->owner && intent == LEDGER_READ)
            sqlite3_exec(store->database, "PRAGMA main.journal_mode", note_wal, &ledger->may_lag,
                         NULL);
    }
    return status;
}

typedef struct {
    uint8_t **bytes;
    size_t *size;
} page_copy;

static idmint_status copy_page(void *context, sqlite3_stmt *row, idmint_error *error)
{
    page_copy *copy = context;
    const void *bytes = sqlite3_column_blob(row, 0);
    size_t size = (size_t)sqlite3_column_bytes(row, 0);
    if (size == 0)
        return IDMINT_OK;
    *copy->bytes = bytes ? malloc(size) : NULL;
    if (!*copy->bytes)
        return fail_memory(error);
    memcpy(*copy->bytes, bytes, size);
    *copy->size = size;
    return IDMINT_OK;
}

static idmint_status read_page(ledger_store *ledger, uint64_t number, uint8_t **bytes, size_t *size,
                               idmint_error *error)
{
    sqlite_store *store = (sqlite_store *)ledger;
    return database_query(
        store, "SELECT data FROM main.idmint_pages WHERE pool = ? AND number = ? LIMIT 1",
        (parameter[]){INTEGER_PARAMETER(store->row), INTEGER_PARAMETER(number)}, copy_page,
        &(page_copy){bytes, size}, error);
}

static idmint_status write_page(ledger_store *ledger, uint64_t number, const uint8_t *bytes,
                                size_t size, idmint_error *error)
{
    sqlite_store *store = (sqlite_store *)ledger;
    return database_query(store,
                          "INSERT INTO main.idmint_pages VALUES (?, ?, ?) ON CONFLICT (pool, "
                          "number) DO UPDATE SET data = excluded.data",
                          (parameter[]){INTEGER_PARAMETER(store->row), INTEGER_PARAMETER(number),
                                        BLOB_PARAMETER(bytes, size)},
                          NULL, NULL, error);
}

static idmint_status write_head(sqlite_store *store, const stored_head *head, idmint_error *error)
{
    if (store->writes_in_place) {
        int code = sqlite3_blob_write(store->held, head->bytes, (int)head->size, 0);
        return code == SQLITE_OK ? IDMINT_OK : database_failure(store, code, error);
    }
    idmint_status status = database_raise_format(store, error);
    if (status != IDMINT_OK)
        return status;
    return database_query(store, "INSERT OR REPLACE INTO main.idmint_heads VALUES (?, ?, ?)",
                          (parameter[]){INTEGER_PARAMETER(store->row), TEXT_PARAMETER(store->name),
                                        BLOB_PARAMETER(head->bytes, head->size)},
                          NULL, NULL, error);
}

static idmint_status delete_pages(sqlite_store *store, index_run pages, idmint_error *error)
{
    return database_query(
        store, "DELETE FROM main.idmint_pages WHERE pool = ? AND number >= ? AND number < ?",
        (parameter[]){INTEGER_PARAMETER(store->row), INTEGER_PARAMETER(pages.first),
                      INTEGER_PARAMETER(pages.first + pages.count)},
        NULL, NULL, error);
}

static idmint_status commit(ledger_store *ledger, const stored_head *head,
                            const run_list *dead_pages, idmint_error *error)
{
    sqlite_store *store = (sqlite_store *)ledger;
    idmint_status status = write_head(store, head, error);
    for (size_t i = 0; status == IDMINT_OK && i < dead_pages->count; i++)
        status = delete_pages(store, dead_pages->items[i], error);
    return status;
}

static idmint_status end(ledger_store *ledger, idmint_status status, bool *again,
                         idmint_error *error)
{
    (void)again;
    sqlite_store *store = (sqlite_store *)ledger;
    status = database_leave(store, status, error);
    if (ledger->transaction != transaction_of(store))
        ledger->transaction = 0;
    return status;
}

static idmint_status delete_pool(sqlite_store *store, const char *name, idmint_error *error)
{
    int64_t found;
    store->row = row_of(name);
    idmint_status status = find_row(store, &found, error);
    if (status != IDMINT_OK)
        return status;
    if (!found)
        return ledger_no_pool(&store->ledger, name, error);
    find_home(store); /* for the witness to be removed */
    status = database_query(store, "DELETE FROM main.idmint_heads WHERE id = ?",
                            (parameter[]){INTEGER_PARAMETER(store->row)}, NULL, NULL, error);
    return status == IDMINT_OK ? delete_pages(store, (index_run){0, INT64_MAX}, error) : status;
}

static idmint_status refuse_default(void *name, sqlite3_stmt *row, idmint_error *error)
{
    const char *expression = (const char *)sqlite3_column_text(row, 2);
    if (!expression)
        return fail_memory(error);
    if (!find_default_draw(expression, *(const char **)name, &(default_draw){0}))
        return IDMINT_OK;
    if (sqlite3_column_type(row, 1) == SQLITE_NULL)
        return fail(error, IDMINT_REFUSED, "pool '%s' is used by the trigger '%s'; drop that first",
                    *(const char **)name, sqlite3_column_text(row, 0));
    return fail(error, IDMINT_REFUSED,
                "pool '%s' is used by the default of column '%s' in table '%s'; remove that first",
                *(const char **)name, sqlite3_column_text(row, 1), sqlite3_column_text(row, 0));
}

/* A pool that can no longer be drawn from may go, so that another can be restored in its place. */
static idmint_status refuse_if_used(sqlite_store *store, const char *name, idmint_error *error)
{
    idmint_error cause;
    idmint_status status = database_enter_tables(store, LEDGER_CHANGE, &cause);
    if (status == IDMINT_OK && store->tables == TABLES_PRESENT)
        status = database_query(
            store, DEFAULTS_QUERY("main", "'main'") " UNION ALL " DEFAULTS_QUERY("temp", "'temp'"),
            NULL, refuse_default, (void *)&name, &cause);
    status = database_leave(store, status, &cause);
    if (status == IDMINT_REFUSED) {
        pool_record record = {0};
        idmint_status found = ledger_load(&store->ledger.connection, name, &record, NULL, NULL);
        os_wipe(record.key, sizeof record.key);
        if (found == IDMINT_NOT_FOUND || found == IDMINT_DAMAGED || record.retired)
            return IDMINT_OK;
    }
    return status == IDMINT_OK ? status : fail(error, status, "%s", cause.message);
}

static idmint_status drop(store_connection *connection, const char *name, idmint_error *error)
{
    idmint_status status = refuse_if_used((sqlite_store *)connection, name, error);
    return status == IDMINT_OK ? ledger_drop(connection, name, error) : status;
}

static idmint_status forget(store_connection *connection, const char *name, idmint_error *error)
{
    sqlite_store *store = (sqlite_store *)connection;
    idmint_status status = refuse_if_used(store, name, error);
    if (status != IDMINT_OK)
        return status;
    status = database_enter_tables(store, LEDGER_CHANGE, error);
    if (status == IDMINT_OK)
        status = delete_pool(store, name, error);
    return database_leave(store, status, error);
}

typedef struct {
    char (*items)[IDMINT_NAME_SIZE];
    size_t count;
} name_list;

static idmint_status read_name(void *context, sqlite3_stmt *row, idmint_error *error)
{
    name_list *names = context;
    const unsigned char *name = sqlite3_column_text(row, 0);
    char(*added)[IDMINT_NAME_SIZE] = name ? list_append(names) : NULL;
    if (!added)
        return fail_memory(error);
    snprintf(*added, IDMINT_NAME_SIZE, "%s", name);
    return IDMINT_OK;
}

static idmint_status list(store_connection *connection, char (**names)[IDMINT_NAME_SIZE],
                          size_t *count, idmint_error *error)
{
    sqlite_store *store = (sqlite_store *)connection;
    name_list found = {0};
    idmint_status status = database_enter_tables(store, LEDGER_READ, error);
    if (status == IDMINT_OK && store->tables == TABLES_PRESENT)
        status = database_query(store,
                                "SELECT name FROM main.idmint_heads WHERE substr(head, ?, 1) IS "
                                "NOT x'01' ORDER BY name",
                                (parameter[]){INTEGER_PARAMETER(LEDGER_DROPPED_AT + 1)}, read_name,
                                &found, error);
    status = database_leave(store, status, error);
    if (status != IDMINT_OK) {
        free(found.items);
        found = (name_list){0};
    }
    *names = found.items;
    *count = found.count;
    return status;
}

static void close_store(store_connection *connection, bool forked)
{
    (void)forked;
    free(connection);
}

void sqlite_store_start(sqlite_store *store, const sqlite_owner *owner, const char *label)
{
    static const store_operations operations = {LEDGER_OPERATIONS_BUT_DROP,
                                                .drop = drop,
                                                .close = close_store,
                                                .list = list,
                                                .forget = forget,
                                                .claims = sqlite_claims,
                                                .swap_claim = sqlite_swap_claim};
    static const ledger_backend backend = {begin, read_page, write_page, commit, end, 1024, true};
    *store =
        (sqlite_store){.ledger = {{.operations = &store->operations}, &backend, .label = label},
                       .operations = operations,
                       .owner = owner};
}

idmint_status sqlite_borrow(store_connection **out, sqlite3 *database, idmint_error *error)
{
    sqlite_store *store = malloc(sizeof *store);
    if (!store)
        return fail_memory(error);
    sqlite_store_start(store, NULL, "this database");
    store->database = database;
    store->ledger.connection.is_borrowed = true;
    *out = &store->ledger.connection;
    return IDMINT_OK;
}

int sqlite_take_failure(store_connection *connection)
{
    sqlite_store *store = (sqlite_store *)connection;
    int failure = store->failure;
    store->failure = 0;
    return failure;
}
