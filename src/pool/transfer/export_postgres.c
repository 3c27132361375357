/* A take gets a ticket, which is the RowID of the next free row after the last ticket. A sequence
 * holds that one, so a rollback leaves a gap.
 *
 * A second sequence holds a hash of the cluster, its timeline, the database and the table, and is
 * unlogged. So it no longer fits in a copy, after a promotion or after a crash. The next rows may
 * then have been taken in the history that was lost, and the tickets move far ahead. A crash gets
 * no shorter skip, since a base backup or a snapshot of any age starts up just like one. */
#include "pool/transfer/export_scripts.h"
#include "store/shared_sql.h"

// clang-format off
#define HOME "idmint_home_{tag}"
#define GIVE_TICKET "idmint_ticket_{tag}()"
#define TICKET_SETTING "'idmint_export.t{tag}'"
#define LAST_TICKET "(SELECT last_value FROM " TICKETS ")"
#define FREE_ROWS "\"{table}\"\n      WHERE NOT Used AND RowID > " LAST_TICKET
#define LOCK_TICKETS                                                                               \
    "PERFORM pg_advisory_xact_lock('\"{table}\"'::regclass::int, 'pg_class'::regclass::int);\n"

/* A load skips every older row, so takes must wait until they can see its own. */
#define SKIP_IF_MOVED(last)                                                                        \
    "    here := hashtextextended(concat_ws(' ', (pg_control_system()).system_identifier,\n"       \
    "      left(pg_walfile_name(pg_current_wal_lsn()), 8), '\"{table}\"'::regclass::oid,\n"        \
    "      (SELECT oid FROM pg_database WHERE datname = current_database())), 0);\n"               \
    "    IF here <> (SELECT last_value FROM " HOME ") THEN\n"                                      \
    "      " LOCK_TICKETS                                                                          \
    "      PERFORM setval('" TICKETS "', " last ");\n"                                             \
    "      PERFORM setval('" HOME "', here);\n"                                                    \
    "    END IF;\n"

/* The empty UPDATE fires the trigger that gives a ticket. So whoever may change the table can take,
 * with no right to the sequences, and nobody else can use tickets up. */
#define TAKE(name, change)                                                                         \
    "  CREATE OR REPLACE FUNCTION \"{stem}_" name "\"(OUT taken {type})\n"                         \
    "  LANGUAGE plpgsql SET search_path FROM CURRENT AS $take$\n"                                  \
    "  DECLARE\n"                                                                                  \
    "    ticket text := current_setting(" TICKET_SETTING ", true);\n"                              \
    "  BEGIN\n"                                                                                    \
    "    WHILE taken IS NULL LOOP\n"                                                               \
    "      UPDATE \"{table}\" SET RowID = 0 WHERE false;\n"                                        \
    "      ticket := nullif(current_setting(" TICKET_SETTING ", true), ticket);\n"                 \
    "      IF ticket IS NULL THEN\n"                                                               \
    "        RAISE 'idmint: the trigger on {table} is off; load an export with -n 0';\n"           \
    "      END IF;\n"                                                                              \
    "      " change "\n"                                                                           \
    "      WHERE RowID = ticket::bigint AND NOT Used RETURNING Value INTO taken;\n"                \
    "      IF taken IS NULL AND row_security_active('\"{table}\"') THEN\n"                         \
    "        RAISE 'idmint: row-level security hides the rows of {table}';\n"                      \
    "      END IF;\n"                                                                              \
    "    END LOOP;\n"                                                                              \
    "  END $take$;\n"

static const script_part ending[] = {
    {.text =
        "DO $load$\n"
        "DECLARE\n"
        "  home text := (SELECT relnamespace::regnamespace FROM pg_class\n"
        "                WHERE oid = to_regclass('\"{table}\"'));\n"
        "  path text := current_setting('search_path');\n"
        "  filler text;\n"
        "  held text;\n"
        "  last bigint;\n"
        "  here bigint;\n"
        "  made text[] := ARRAY[]::text[];\n"
        "  relation text;\n"
        "  keeper regrole;\n"},
    {.purpose = FOR_DEFAULT, .text = "  target regclass := to_regclass('\"{target}\"');\n"},
    {.text =
        "BEGIN\n"
        "  -- The list of exports stands beside the table, whoever runs this.\n"
        "  PERFORM set_config('search_path', concat_ws(', ', home,\n"
        "    quote_ident(current_schema()), 'pg_temp'), true);\n"
        "  IF to_regclass(quote_ident(current_schema()) || '.idmint_exports') IS NULL THEN\n"
        "    CREATE TABLE idmint_exports (\n"
        "      Name text PRIMARY KEY, Pool text NOT NULL, Type text NOT NULL);\n"
        "    made := array_append(made, 'idmint_exports');\n"
        "  END IF;\n"
        "  LOCK idmint_exports IN EXCLUSIVE MODE;\n"
        "  SELECT Pool, Type INTO filler, held FROM idmint_exports WHERE Name = '{table}';\n"
        "  IF EXISTS (SELECT FROM idmint_exports WHERE Name = '{loading}') THEN\n"
        "    RAISE '" RUN_BEFORE "';\n"
        "  ELSIF (SELECT count(*) FROM {loading}) <> {count} THEN\n"
        "    RAISE '" INCOMPLETE "';\n"
        "  ELSIF to_regclass('\"{table}\"') IS NULL THEN\n"
        "    DROP TABLE IF EXISTS " LOADED ";\n"
        "    CREATE TABLE \"{table}\" (\n"
        "      RowID bigint PRIMARY KEY,\n"
        "      Value {type} NOT NULL UNIQUE,\n"
        "      Used boolean NOT NULL DEFAULT false);\n"
        "    CREATE INDEX ON \"{table}\" (RowID) WHERE NOT Used;\n"
        "    made := array_append(made, '\"{table}\"');\n"
        "  ELSIF {is_foreign} THEN\n"
        "    RAISE '" FOREIGN_TABLE "';\n"
        "  ELSIF coalesce(held, 'bigint') <> '{type}' THEN\n"
        "    RAISE '" WRONG_TYPE "';\n"
        "  END IF;\n"
        "  DELETE FROM idmint_exports WHERE Name = '{table}';\n"
        "  INSERT INTO idmint_exports VALUES\n"
        "    ('{table}', '{pool}', '{type}'), ('{loading}', '{pool}', '{type}');\n"
        "  IF to_regclass('" LOADED "') IS NULL THEN\n"
        "    CREATE TABLE " LOADED " (Value {type} PRIMARY KEY);\n"
        "    made := array_append(made, '" LOADED "');\n"
        "  END IF;\n"
        /* Release 0.1.0's script has no guard against a second run, so its rows must stay behind
         * the tickets, even when none is left to tell how many they were. */
        "  IF to_regclass('" TICKETS "') IS NULL THEN\n"
        "    CREATE SEQUENCE " TICKETS " MINVALUE 0;\n"
        "    CREATE UNLOGGED SEQUENCE " HOME " MINVALUE -9223372036854775808;\n"
        "    made := made || ARRAY['" TICKETS "', '" HOME "'];\n"
        SKIP_IF_MOVED("(SELECT coalesce(min(RowID) FILTER (WHERE NOT Used) - 1, max(RowID),\n"
                      "        CASE WHEN filler IS NULL AND '\"{table}\"' <> ALL (made)\n"
                      "        THEN 10000000000 ELSE 0 END) FROM \"{table}\")")
        "  END IF;\n"
        "  INSERT INTO " LOADED " SELECT Value FROM \"{table}\" ON CONFLICT DO NOTHING;\n"
        "  DELETE FROM {loading} AS given USING " LOADED " AS known\n"
        "  WHERE known.Value = given.Value;\n"
        "  INSERT INTO " LOADED " SELECT Value FROM {loading};\n"
        "  last := (SELECT greatest(max(RowID), " LAST_TICKET ") FROM \"{table}\");\n"
        "  IF EXISTS (SELECT FROM {loading}) THEN\n"
        SKIP_IF_MOVED("last")
        "  END IF;\n"
        "  INSERT INTO \"{table}\"" NEW_ROWS("greatest(last, {before})")
        /* The latest tickets may belong to takes that have yet to reach their rows. */
        "  DELETE FROM \"{table}\" WHERE RowID IN (SELECT RowID FROM \"{table}\"\n"
        "    WHERE NOT Used AND RowID < " LAST_TICKET " - 1000 FOR UPDATE SKIP LOCKED);\n"
        "  ANALYZE \"{table}\";\n"
        "  keeper := (SELECT relowner FROM pg_class WHERE oid = '\"{table}\"'::regclass);\n"},
    /* An insert locks its own table before it takes. The other order would deadlock with it. */
    {.purpose = FOR_DEFAULT, .text =
        "  IF NOT EXISTS (SELECT FROM information_schema.columns\n"
        "      WHERE quote_ident(table_schema) = (SELECT relnamespace::regnamespace::text\n"
        "        FROM pg_class WHERE oid = target)\n"
        "      AND table_name = '{target}' AND column_name = '{column}'\n"
        "      AND " IS_WIDE_ENOUGH("{bits}") ") THEN\n"
        "    RAISE '" BAD_COLUMN "';\n"
        "  END IF;\n"
        "  EXECUTE 'LOCK ' || target;\n"},
    /* Even a top-up replaces the routines of an earlier release, which come with no trigger. */
    {.text =
        "  IF {count} = 0 OR NOT EXISTS (SELECT FROM pg_trigger\n"
        "      WHERE tgrelid = '\"{table}\"'::regclass AND tgname = 'idmint_ticket') THEN\n"
        "  CREATE OR REPLACE FUNCTION " GIVE_TICKET " RETURNS trigger\n"
        "  LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $ticket$\n"
        "  DECLARE\n"
        "    here bigint;\n"
        "    ticket bigint;\n"
        "  BEGIN\n"
        "    IF TG_RELID <> '\"{table}\"'::regclass THEN RETURN NULL; END IF;\n"
        "    " LOCK_TICKETS
        "    IF coalesce(current_setting(" TICKET_SETTING ", true), '') = '' THEN\n"
        SKIP_IF_MOVED("(SELECT percentile_disc((SELECT (2 + random()) / 4))\n"
                      "        WITHIN GROUP (ORDER BY RowID) FROM " FREE_ROWS ")")
        "    END IF;\n"
        "    ticket := setval('" TICKETS "', (SELECT RowID FROM " FREE_ROWS "\n"
        "      ORDER BY RowID LIMIT 1));\n"
        "    -- Only an error frees the lock ahead of the transaction's end. It undoes no setval.\n"
        "    RAISE SQLSTATE 'IDM00';\n"
        "  EXCEPTION WHEN SQLSTATE 'IDM00' THEN\n"
        "    IF ticket IS NULL THEN\n"
        "      RAISE sequence_generator_limit_exceeded USING MESSAGE =\n"
        "        '" EMPTY "';\n"
        "    END IF;\n"
        "    PERFORM set_config(" TICKET_SETTING ", ticket::text, true);\n"
        "    RETURN NULL;\n"
        "  END $ticket$;\n"
        "  EXECUTE 'ALTER FUNCTION " GIVE_TICKET " OWNER TO ' || keeper;\n"
        "  CREATE OR REPLACE TRIGGER idmint_ticket BEFORE UPDATE OF RowID ON \"{table}\"\n"
        "  EXECUTE FUNCTION " GIVE_TICKET ";\n"
        "  ALTER TABLE \"{table}\" ENABLE ALWAYS TRIGGER idmint_ticket;\n"},
    {.text = TAKE("take", "DELETE FROM \"{table}\"")},
    {.text = TAKE("mark", "UPDATE \"{table}\" SET Used = true")},
    {.text =
        "  IF to_regclass('\"{stem}_left\"') IS NULL THEN\n"
        "    made := array_append(made, '\"{stem}_left\"');\n"
        "  END IF;\n"
        "  CREATE OR REPLACE VIEW \"{stem}_left\" AS\n"
        "  SELECT count(*) AS Remaining FROM " FREE_ROWS ";\n"
        "  END IF;\n"
        "  FOREACH relation IN ARRAY made LOOP\n"
        MAKE_PRIVATE("relation")
        "    EXECUTE 'ALTER TABLE ' || relation || ' OWNER TO ' || keeper;\n"
        "  END LOOP;\n"},
    {.text = "  PERFORM set_config('search_path', path, true);\n"},
    {.purpose = FOR_DEFAULT, .text =
        "  ALTER TABLE \"{target}\" ALTER \"{column}\" SET DEFAULT \"{stem}_take\"();\n"},
    {.text =
        "END $load$;\n"
        DROP_LOADING
        "COMMIT;\n"},
    {0},
};

const export_script postgres_export = {
    .start = INTRODUCTION("PostgreSQL 15 or later")
        DELETING "--   SELECT \"{stem}_take\"();\n"
        MARKING "--   SELECT \"{stem}_mark\"();\n"
        COUNTING "--   SELECT Remaining FROM \"{stem}_left\";\n"
        DEFAULTING
        "--   ALTER TABLE \"{target}\" ALTER \"{column}\" SET DEFAULT \"{stem}_take\"();\n"
        /* At a higher level, takes that go on meanwhile would fail the load. */
        "\nBEGIN ISOLATION LEVEL READ COMMITTED;\n"
        "SET LOCAL client_min_messages = warning;\n"
        DROP_LOADING
        "CREATE TABLE {loading} (RowID bigint PRIMARY KEY, Value {type} NOT NULL);\n",
    SQL_ROWS, .group_end = ");\n",
    .ending = ending,
};
// clang-format on
