/* Tells the pools' witnesses how a transaction has ended, so that they can tell a rollback from a
 * setback. The connection's hooks belong to the program. But SQLite also informs each virtual table
 * that was written to, so there is one with no rows, and a statement that deletes them.
 *
 * The connection's mutex stands in for each handle's, which a failing call may be holding. */
#include "extension.h"

#include "pool/draw/handle.h"

void transaction_join(extension_state *state, idmint_pool *pool, idmint_status status)
{
    pool_witness *witness = pool_witness_of(pool);
    if (!witness->pending.steps)
        return;
    /* Other failures may have rolled the transaction back already. */
    bool stands = status == IDMINT_OK || status == IDMINT_EXHAUSTED;
    if (stands && !state->has_joined) {
        kept_begin(state);
        if (!state->joining)
            sqlite3_prepare_v2(state->database, "DELETE FROM main.idmint_transaction WHERE 0", -1,
                               &state->joining, NULL);
        if (state->joining)
            sqlite3_step(state->joining);
        sqlite3_reset(state->joining);
        kept_end(state);
    }
    if (!stands || !state->has_joined)
        witness_settle(witness, false);
    if (witness->pending.steps && !witness->first.steps) {
        witness->first = witness->pending;
        witness->first_depth = state->savepoints;
    }
}

/* What was drawn within more than `kept` savepoints is gone, so with -1 all is. */
static int settle(sqlite3_vtab *base, bool committed, int kept)
{
    extension_state *state = ((state_table *)base)->state;
    for (size_t i = 0; i < state->pools.count; i++) {
        pool_witness *witness = pool_witness_of(state->pools.entries[i].handle);
        /* One step is enough to show that a backup lacks the transaction. */
        if (committed && !witness->pending.steps)
            witness->pending = witness->first;
        witness_settle(witness, committed);
        if (witness->first_depth > kept)
            witness->first = (pending_steps){0};
    }
    state->savepoints = kept + 1;
    return SQLITE_OK;
}

static int commit(sqlite3_vtab *base)
{
    ((state_table *)base)->state->has_joined = false;
    return settle(base, true, -1);
}

static int roll_back(sqlite3_vtab *base)
{
    ((state_table *)base)->state->has_joined = false;
    return settle(base, false, -1);
}

static int roll_back_to(sqlite3_vtab *base, int savepoint)
{
    return settle(base, false, savepoint);
}

static int begin(sqlite3_vtab *base)
{
    ((state_table *)base)->state->has_joined = true;
    return SQLITE_OK;
}

static int open_savepoint(sqlite3_vtab *base, int savepoint)
{
    ((state_table *)base)->state->savepoints = savepoint + 1;
    return SQLITE_OK;
}

static int release_savepoint(sqlite3_vtab *base, int savepoint)
{
    extension_state *state = ((state_table *)base)->state;
    state->savepoints = savepoint;
    for (size_t i = 0; i < state->pools.count; i++) {
        pool_witness *witness = pool_witness_of(state->pools.entries[i].handle);
        if (witness->first_depth > savepoint)
            witness->first_depth = savepoint;
    }
    return SQLITE_OK;
}

static int refuse_row(sqlite3_vtab *base, int count, sqlite3_value **values, sqlite3_int64 *rowid)
{
    (void)base, (void)count, (void)values;
    *rowid = 0;
    return SQLITE_READONLY;
}

static int refuse_scan(sqlite3_vtab *base, sqlite3_vtab_cursor **out)
{
    (void)out;
    base->zErrMsg = sqlite3_mprintf("idmint_transaction is for idmint's own use");
    return SQLITE_ERROR;
}

static int connect_table(sqlite3 *database, void *state, int count, const char *const *arguments,
                         sqlite3_vtab **out, char **message)
{
    (void)database, (void)count, (void)arguments, (void)message;
    return table_connect(state, "CREATE TABLE x (unused)", out);
}

const sqlite3_module transaction_table = {
    .iVersion = 2,
    .xConnect = connect_table,
    .xBestIndex = table_plan,
    .xDisconnect = table_disconnect,
    .xOpen = refuse_scan,
    .xUpdate = refuse_row,
    .xBegin = begin,
    .xCommit = commit,
    .xRollback = roll_back,
    .xSavepoint = open_savepoint,
    .xRelease = release_savepoint,
    .xRollbackTo = roll_back_to,
};
