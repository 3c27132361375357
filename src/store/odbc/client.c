#include "store/odbc/client.h"

#include "base/array.h"
#include "base/bytes.h"
#include "os/os.h"

#ifdef _WIN32
#include <windows.h>
#endif

#include <sql.h>
#include <sqlext.h>

void reply_clear(odbc_reply *reply)
{
    for (size_t i = 0; i < reply->cells.count; i++) {
        os_wipe(reply->cells.items[i], strlen(reply->cells.items[i]));
        free(reply->cells.items[i]);
    }
    free(reply->cells.items);
    *reply = (odbc_reply){0};
}

static bool lacks_memory(odbc_reply *reply)
{
    reply->failed = true;
    put_text(reply->state, "HY001");
    put_text(reply->message, "out of memory");
    return false;
}

static bool went_well(SQLRETURN result, SQLSMALLINT kind, SQLHANDLE handle, odbc_reply *reply)
{
    if (SQL_SUCCEEDED(result))
        return true;
    SQLINTEGER code = 0;
    SQLSMALLINT length;
    put_text(reply->message, "the driver gives no reason");
    SQLGetDiagRec(kind, handle, 1, (SQLCHAR *)reply->state, &code, (SQLCHAR *)reply->message,
                  sizeof reply->message, &length);
    reply->code = code;
    reply->failed = true;
    return false;
}

static bool add_cell(odbc_reply *reply, const char *text)
{
    char *copy = strdup(text), **place = copy ? list_append(&reply->cells) : NULL;
    if (!place) {
        free(copy);
        return lacks_memory(reply);
    }
    *place = copy;
    return true;
}

static SQLPOINTER as_attribute(uintptr_t number)
{
    return (SQLPOINTER)number; /* NOLINT(performance-no-int-to-ptr) */
}

static SQLHENV new_environment(void)
{
    SQLHENV environment;
    if (!SQL_SUCCEEDED(SQLAllocHandle(SQL_HANDLE_ENV, SQL_NULL_HANDLE, &environment)))
        return NULL;
    SQLSetEnvAttr(environment, SQL_ATTR_ODBC_VERSION, as_attribute(SQL_OV_ODBC3), 0);
    return environment;
}

void client_pick_driver(const odbc_location *location, char out[DRIVER_NAME_SIZE])
{
    SQLHENV environment = new_environment();
    char name[DRIVER_NAME_SIZE], attributes[1024];
    SQLSMALLINT length;
    unsigned best = 0;
    *out = '\0';
    if (!environment)
        return;
    for (SQLUSMALLINT which = SQL_FETCH_FIRST;
         SQL_SUCCEEDED(SQLDrivers(environment, which, (SQLCHAR *)name, sizeof name, &length,
                                  (SQLCHAR *)attributes, sizeof attributes, &length));
         which = SQL_FETCH_NEXT) {
        unsigned rank = location_rank_driver(location, name);
        if (rank > best) {
            best = rank;
            put_text(out, name);
        }
    }
    SQLFreeHandle(SQL_HANDLE_ENV, environment);
}

static SQLRETURN log_in(SQLHDBC connection, const char *text)
{
    SQLSMALLINT length;
#ifdef _WIN32
    /* The other form would read the text in the system's code page. A brace may have doubled. */
    wchar_t wide[2 * LONGEST_LOCATION + 1024] = {0};
    MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, ARRAYSIZE(wide) - 1);
    SQLRETURN result =
        SQLDriverConnectW(connection, NULL, wide, SQL_NTS, NULL, 0, &length, SQL_DRIVER_NOPROMPT);
    os_wipe(wide, sizeof wide);
    return result;
#else
    return SQLDriverConnect(connection, NULL, (SQLCHAR *)text, SQL_NTS, NULL, 0, &length,
                            SQL_DRIVER_NOPROMPT);
#endif
}

void client_connect(odbc_client *client, const char *connection_string, odbc_reply *reply)
{
    client->cell = malloc(LONGEST_CELL);
    client->environment = client->cell ? new_environment() : NULL;
    if (!client->environment) {
        lacks_memory(reply);
        return;
    }
    if (!went_well(SQLAllocHandle(SQL_HANDLE_DBC, client->environment, &client->connection),
                   SQL_HANDLE_ENV, client->environment, reply))
        return;
    SQLHDBC connection = client->connection;
    SQLSetConnectAttr(connection, SQL_ATTR_LOGIN_TIMEOUT, as_attribute(client->seconds), 0);
    char product[64];
    if (went_well(log_in(connection, connection_string), SQL_HANDLE_DBC, connection, reply) &&
        went_well(SQLGetInfo(connection, SQL_DBMS_NAME, product, sizeof product, NULL),
                  SQL_HANDLE_DBC, connection, reply))
        add_cell(reply, product);
}

static bool read_cell(odbc_client *client, SQLHSTMT statement, SQLSMALLINT column,
                      odbc_reply *reply)
{
    SQLLEN length = 0;
    if (!went_well(SQLGetData(statement, (SQLUSMALLINT)column, SQL_C_CHAR, client->cell,
                              LONGEST_CELL, &length),
                   SQL_HANDLE_STMT, statement, reply))
        return false;
    if (length < 0 || length >= LONGEST_CELL)
        length = 0;
    client->cell[length] = '\0';
    bool added = add_cell(reply, client->cell);
    os_wipe(client->cell, (size_t)length);
    return added;
}

static void read_result(odbc_client *client, SQLHSTMT statement, odbc_reply *reply)
{
    SQLSMALLINT columns = 0;
    SQLLEN changed = -1;
    if (!went_well(SQLNumResultCols(statement, &columns), SQL_HANDLE_STMT, statement, reply))
        return;
    if (columns == 0) {
        went_well(SQLRowCount(statement, &changed), SQL_HANDLE_STMT, statement, reply);
        reply->changed_rows = changed;
        return;
    }
    for (SQLRETURN fetched; (fetched = SQLFetch(statement)) != SQL_NO_DATA &&
                            went_well(fetched, SQL_HANDLE_STMT, statement, reply);)
        for (SQLSMALLINT column = 1; column <= columns; column++)
            if (!read_cell(client, statement, column, reply))
                return;
}

void client_run(odbc_client *client, const char *text, odbc_reply *reply)
{
    SQLHSTMT statement;
    if (!went_well(SQLAllocHandle(SQL_HANDLE_STMT, client->connection, &statement), SQL_HANDLE_DBC,
                   client->connection, reply))
        return;
    SQLSetStmtAttr(statement, SQL_ATTR_QUERY_TIMEOUT, as_attribute(client->seconds), 0);
    SQLRETURN result = SQLExecDirect(statement, (SQLCHAR *)text, SQL_NTS);
    /* SQL_NO_DATA is an UPDATE or DELETE that found no row. */
    if (result != SQL_NO_DATA && went_well(result, SQL_HANDLE_STMT, statement, reply))
        read_result(client, statement, reply);
    /* SQL Server sends the count of rows ahead of an error in the commit that follows. */
    while (!reply->failed && (result = SQLMoreResults(statement)) != SQL_NO_DATA)
        went_well(result, SQL_HANDLE_STMT, statement, reply);
    SQLFreeHandle(SQL_HANDLE_STMT, statement);
}

void client_close(odbc_client *client)
{
    if (client->connection) {
        SQLDisconnect(client->connection);
        SQLFreeHandle(SQL_HANDLE_DBC, client->connection);
    }
    if (client->environment)
        SQLFreeHandle(SQL_HANDLE_ENV, client->environment);
    free(client->cell);
}
