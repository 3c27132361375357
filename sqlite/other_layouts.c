/* A bound in the default layout sorts above or below every ID of another, and SQLite does not say
 * which column a result is compared with. So idmint_floor looks for such IDs in the tables that its
 * statement opens, or in all if it opens none: at the default of each column, the first and last
 * row, and the least text in each index. */
#include "inspect.h"

#include <string.h>

/* Data under a negative number lasts as long as the statement runs. */
enum { STATEMENT_IS_CLEARED = -1 };
/* Other text is seldom an ID of the years 1971 to 2099 too. */
static const int64_t earliest_second = 31536000, latest_second = 4102444800;

typedef struct {
    const sql_call *call;
    const char *schema, *table;
    const char *pages;  /* from open_pages */
    const char *preset; /* that a column may be in, */
    int majority;       /* and by how many of its values */
    sqlite3_str *stamp;
} search;

static int refuse(const search *found, const char *layout)
{
    describe_error(found->call->error, IDMINT_REFUSED,
                   "table '%s' has IDs of the layout '%s', which a bound in the default layout "
                   "does not suit; name the layout of the column that you compare, as in "
                   "idmint_floor(time, '%s'), or '24' for default IDs",
                   found->table, layout, layout);
    return INSPECTION_REFUSED;
}

/* `strictly` leaves out the IDs that padded numbers resemble, such as back-filled ones of 1970. */
static bool is_stored_id(const search *current, sqlite3_stmt *row, int column, bool strictly)
{
    const char *text = sqlite3_column_type(row, column) == SQLITE_TEXT ? text_in(row, column) : "";
    size_t length = strlen(text);
    char plain[IDMINT_ID_SIZE];
    idmint_layout *layout;
    idmint_fields fields;
    return length &&
           layout_named(current->call->state, current->preset, &layout, NULL) == IDMINT_OK &&
           length == idmint_layout_length(layout) &&
           idmint_format(layout, text, length, NULL, plain, sizeof plain, NULL) == IDMINT_OK &&
           strcmp(plain, text) == 0 &&
           idmint_parse(layout, text, length, &fields, NULL) == IDMINT_OK &&
           fields.time.seconds < latest_second &&
           (!strictly ||
            (fields.time.seconds >= earliest_second && strspn(text, "0123456789") < length));
}

static int count_vote(void *context, sqlite3_stmt *row)
{
    search *current = context;
    current->majority += is_stored_id(current, row, 0, false) ? 1 : -1;
    return SQLITE_OK;
}

/* One random code in thirty reads as an ID of 20, so the column's like values must bear it out. */
static int judge_column(search *current, const char *name, int length)
{
    current->majority = 0;
    int code = each_row(
        current->call->state->database, count_vote, current,
        "SELECT \"%w\" FROM \"%w\".\"%w\" NOT INDEXED WHERE length(\"%w\") = %d LIMIT 1000", name,
        current->schema, current->table, name, length);
    return code == SQLITE_OK && current->majority >= 0 ? refuse(current, current->preset) : code;
}

static int judge_row(void *context, sqlite3_stmt *row)
{
    static const char *const presets[] = {"20", "25", "spoken", "public"};
    search *current = context;
    int code = SQLITE_OK;
    for (int column = 0; column < sqlite3_column_count(row); column++) {
        for (size_t i = 0; code == SQLITE_OK && i < sizeof presets / sizeof *presets; i++) {
            current->preset = presets[i];
            if (is_stored_id(current, row, column, true))
                code = judge_column(current, sqlite3_column_name(row, column),
                                    sqlite3_column_bytes(row, column));
        }
    }
    return code;
}

/* Whether IDs of the layout start as default IDs of the same time do. */
static bool shares_default_bounds(extension_state *state, const char *name)
{
    static const idmint_instant sample = {1337613848, 821278000};
    static const char time_field[] = "D657BHF6ZI";
    idmint_layout *layout;
    char bound[IDMINT_ID_SIZE];
    return layout_named(state, name, &layout, NULL) == IDMINT_OK &&
           idmint_floor(layout, sample, bound, sizeof bound, NULL) == IDMINT_OK &&
           strncmp(bound, time_field, strlen(time_field)) == 0;
}

static int judge_default(void *context, sqlite3_stmt *row)
{
    const search *current = context;
    const char *layout = text_in(row, 0);
    return shares_default_bounds(current->call->state, layout) ? SQLITE_OK
                                                               : refuse(current, layout);
}

static int search_index(void *context, sqlite3_stmt *row)
{
    const search *current = context;
    const char *column = text_in(row, 1), *collation = text_in(row, 2);
    return each_row(current->call->state->database, judge_row, context,
                    "SELECT \"%w\" FROM \"%w\".\"%w\" INDEXED BY \"%w\" "
                    "WHERE \"%w\" COLLATE \"%w\" >= '0' ORDER BY 1 COLLATE \"%w\" LIMIT 1",
                    column, current->schema, current->table, text_in(row, 0), column, collation,
                    collation);
}

static int search_table(void *context, sqlite3_stmt *row)
{
    search *current = context;
    sqlite3 *database = current->call->state->database;
    const char *schema = current->schema, *table = current->table = text_in(row, 0);
    int code = SQLITE_OK;
    if (sqlite3_column_int(row, 1))
        code =
            each_row(database, judge_default, context,
                     "SELECT trim(substr(dflt_value, 11), '()'' ') FROM pragma_table_info(%Q, %Q) "
                     "WHERE replace(dflt_value, ' ', '') LIKE 'idmint_new(''%%'')'",
                     table, schema);
    for (int last = 0; code == SQLITE_OK && last <= 1; last++)
        code = each_row(database, judge_row, context, "SELECT * FROM \"%w\".\"%w\" %s LIMIT 1",
                        schema, table, last ? "ORDER BY _rowid_ DESC" : "");
    return code != SQLITE_OK
               ? code
               : each_row(database, search_index, context,
                          "SELECT i.name, c.name, c.coll FROM pragma_index_list(%Q, %Q) AS i, "
                          "pragma_index_xinfo(i.name, %Q) AS c WHERE c.seqno = 0 AND c.cid >= 0",
                          table, schema, schema);
}

static int search_database(void *context, sqlite3_stmt *row)
{
    search *current = context;
    current->schema = text_in(row, 1);
    return each_row(
        current->call->state->database, search_table, context,
        "SELECT name, sql LIKE '%%idmint_new%%' FROM \"%w\".sqlite_master "
        "WHERE type = 'table' AND rootpage > 0 AND (%Q IS NULL OR name COLLATE nocase IN ("
        "  SELECT tbl_name FROM \"%w\".sqlite_master "
        "  WHERE instr(%Q, ' %s.' || rootpage || ' ')))",
        current->schema, current->pages, current->schema, current->pages, text_in(row, 0));
}

static int note_page(void *pages, sqlite3_stmt *step)
{
    enum { OPCODE = 1, PAGE = 3, DATABASE = 4 };
    const char *opcode = text_in(step, OPCODE);
    if (strcmp(opcode, "OpenRead") == 0 || strcmp(opcode, "OpenWrite") == 0 ||
        strcmp(opcode, "ReopenIdx") == 0)
        sqlite3_str_appendf(pages, " %s.%s ", text_in(step, DATABASE), text_in(step, PAGE));
    return SQLITE_OK;
}

/* The root pages that the running statements open, through views and triggers too, as " 0.5 " for
 * page 5 of database 0. NULL if there are none, or if SQLite does not tell. */
static char *open_pages(sqlite3 *database)
{
    sqlite3_str *pages = sqlite3_str_new(NULL);
    for (sqlite3_stmt *each = NULL; (each = sqlite3_next_stmt(database, each));)
        if (sqlite3_stmt_busy(each))
            each_row(database, note_page, pages, "EXPLAIN %s", sqlite3_sql(each));
    return sqlite3_str_finish(pages);
}

static int stamp_value(void *stamp, sqlite3_stmt *row)
{
    sqlite3_str_appendf(stamp, " %s", text_in(row, 0));
    return SQLITE_OK;
}

static int stamp_database(void *context, sqlite3_stmt *row)
{
    const search *current = context;
    sqlite3 *database = current->call->state->database;
    const char *schema = text_in(row, 1);
    sqlite3_str_appendf(current->stamp, " %Q", text_in(row, 2));
    int code =
        each_row(database, stamp_value, current->stamp, "PRAGMA \"%w\".data_version", schema);
    return code != SQLITE_OK ? code
                             : each_row(database, stamp_value, current->stamp,
                                        "PRAGMA \"%w\".schema_version", schema);
}

/* The stamp moves with every change to the databases, other than a rollback. So a search that was
 * made in a transaction is not remembered. */
static int search_if_changed(const sql_call *call)
{
    extension_state *state = call->state;
    char *pages = open_pages(state->database);
    search current = {.call = call, .pages = pages, .stamp = sqlite3_str_new(NULL)};
    sqlite3_str_appendf(current.stamp, "%Q %d", pages, sqlite3_total_changes(state->database));
    int code = each_database(state->database, stamp_database, &current);
    char *stamp = sqlite3_str_finish(current.stamp);
    if (code == SQLITE_OK && !(stamp && state->searched && strcmp(stamp, state->searched) == 0))
        code = each_database(state->database, search_database, &current);
    sqlite3_free(pages);
    bool remembers = code == SQLITE_OK && sqlite3_get_autocommit(state->database);
    sqlite3_free(remembers ? state->searched : stamp);
    if (remembers)
        state->searched = stamp;
    return code;
}

idmint_status refuse_other_layouts(const sql_call *call)
{
    extension_state *state = call->state;
    if (state->inspecting || sqlite3_get_auxdata(call->context, STATEMENT_IS_CLEARED))
        return IDMINT_OK;
    state->inspecting = true;
    int code = search_if_changed(call);
    state->inspecting = false;
    if (code != SQLITE_OK)
        return fail_inspecting(call, code);
    sqlite3_set_auxdata(call->context, STATEMENT_IS_CLEARED, state, NULL);
    return IDMINT_OK;
}
