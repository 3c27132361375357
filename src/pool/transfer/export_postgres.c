#include "pool/transfer/export_scripts.h"
#include "store/revoke.h"

/* What changes in a promoted standby or a loaded dump: the cluster, its timeline and the table. */
#define HOME                                                                                       \
    "concat_ws(' ', (pg_control_system()).system_identifier,\n"                                    \
    "      left(pg_walfile_name(pg_current_wal_lsn()), 8), '\"{table}\"'::regclass::oid)"
#define HAS_MOVED "Name = '" HOME_NOTE "' AND Pool <> " HOME
/* The next rows may have been taken in the history that was lost. Other takes wait for the note. */
#define SKIP_IF_MOVED(last)                                                                        \
    "    UPDATE idmint_exports SET Pool = " HOME "\n    WHERE " HAS_MOVED ";\n"                    \
    "    IF FOUND THEN\n"                                                                          \
    "      DELETE FROM \"{table}\" WHERE NOT Used AND RowID <= " last ";\n"                        \
    "    END IF;\n"

/* Rows that this transaction took stay in the index until it ends. So a take looks after the last
 * of them first, or filling many rows would take quadratic time. */
#define TAKE(name, change)                                                                         \
    "  CREATE OR REPLACE FUNCTION \"{stem}_" name "\"(OUT taken {type})\n"                         \
    "  LANGUAGE plpgsql SET search_path FROM CURRENT AS $take$\n"                                  \
    "  DECLARE\n"                                                                                  \
    "    previous bigint := nullif(current_setting('idmint_export.t{tag}', true), '');\n"          \
    "    place bigint;\n"                                                                          \
    "  BEGIN\n"                                                                                    \
    "    PERFORM \"{stem}_home\"() WHERE previous IS NULL;\n"                                      \
    "    FOREACH previous IN ARRAY ARRAY[coalesce(previous, 0), 0] LOOP\n"                         \
    "      " change "\n"                                                                           \
    "      WHERE RowID = (SELECT RowID FROM \"{table}\" WHERE NOT Used AND RowID > previous\n"     \
    "                     ORDER BY RowID LIMIT 1 FOR UPDATE SKIP LOCKED)\n"                        \
    "      RETURNING RowID, Value INTO place, taken;\n"                                            \
    "      IF FOUND THEN\n"                                                                        \
    "        PERFORM set_config('idmint_export.t{tag}', place::text, true);\n"                     \
    "        RETURN;\n"                                                                            \
    "      END IF;\n"                                                                              \
    "    END LOOP;\n"                                                                              \
    "    RAISE sequence_generator_limit_exceeded USING MESSAGE =\n"                                \
    "      '" EMPTY "';\n"                                                                         \
    "  END $take$;\n"

// clang-format off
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
        "BEGIN\n"
        "  -- The list of exports stands beside the table, whoever runs this.\n"
        "  PERFORM set_config('search_path', concat_ws(', ', home,\n"
        "    quote_ident(current_schema()), 'pg_temp'), true);\n"
        "  IF to_regclass(quote_ident(current_schema()) || '.idmint_exports') IS NULL THEN\n"
        "    CREATE TABLE idmint_exports (\n"
        "      Name text PRIMARY KEY, Pool text NOT NULL, Type text NOT NULL);\n"
        MAKE_PRIVATE("'idmint_exports'")
        "  END IF;\n"
        "  LOCK idmint_exports IN EXCLUSIVE MODE;\n"
        "  SELECT Pool, Type INTO filler, held FROM idmint_exports WHERE Name = '{table}';\n"
        "  IF EXISTS (SELECT FROM idmint_exports WHERE Name = '{loading}') THEN\n"
        "    RAISE '" RUN_BEFORE "';\n"
        "  ELSIF (SELECT count(*) FROM {loading}) <> {count} THEN\n"
        "    RAISE '" INCOMPLETE "';\n"
        "  ELSIF to_regclass('\"{table}\"') IS NULL THEN\n"
        "    DROP TABLE IF EXISTS " LOADED ";\n"
        "    DELETE FROM idmint_exports WHERE Name = '" HOME_NOTE "';\n"
        "    CREATE TABLE \"{table}\" (\n"
        "      RowID bigint PRIMARY KEY,\n"
        "      Value {type} NOT NULL UNIQUE,\n"
        "      Used boolean NOT NULL DEFAULT false);\n"
        "    CREATE INDEX ON \"{table}\" (RowID) WHERE NOT Used;\n"
        MAKE_PRIVATE("'\"{table}\"'")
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
        MAKE_PRIVATE("'" LOADED "'")
        "    EXECUTE (SELECT 'ALTER TABLE " LOADED " OWNER TO ' || relowner::regrole\n"
        "      FROM pg_class WHERE oid = '\"{table}\"'::regclass);\n"
        "  END IF;\n"},
    {.text =
        "  INSERT INTO " LOADED " SELECT Value FROM \"{table}\" ON CONFLICT DO NOTHING;\n"
        "  DELETE FROM {loading} AS given USING " LOADED " AS known\n"
        "  WHERE known.Value = given.Value;\n"
        "  INSERT INTO " LOADED " SELECT Value FROM {loading};\n"
        "  last := (SELECT greatest(max(RowID), {before}) FROM \"{table}\");\n"
        "  INSERT INTO idmint_exports VALUES ('" HOME_NOTE "', " HOME ", '')\n"
        "  ON CONFLICT DO NOTHING;\n"
        "  IF EXISTS (SELECT FROM {loading}) THEN\n"
        SKIP_IF_MOVED("last")
        "  END IF;\n"
        "  INSERT INTO \"{table}\"" NEW_ROWS("last")
        "  ANALYZE \"{table}\";\n"},
    /* Those who take have no right to the list of exports. Most takes only read it. */
    {.purpose = FOR_ROUTINES, .text =
        "  CREATE OR REPLACE FUNCTION \"{stem}_home\"() RETURNS void\n"
        "  LANGUAGE plpgsql SECURITY DEFINER SET search_path FROM CURRENT AS $home$ BEGIN\n"
        "    PERFORM FROM idmint_exports WHERE " HAS_MOVED ";\n"
        "    IF NOT FOUND THEN RETURN; END IF;\n"
        SKIP_IF_MOVED("(SELECT min(RowID) + (max(RowID) - min(RowID)) * (2 + random()) / 4\n"
                      "      FROM \"{table}\" WHERE NOT Used)")
        "  END $home$;\n"
        "  GRANT EXECUTE ON FUNCTION \"{stem}_home\" TO PUBLIC;\n"},
    {.purpose = FOR_ROUTINES, .text = TAKE("take", "DELETE FROM \"{table}\"")},
    {.purpose = FOR_ROUTINES, .text = TAKE("mark", "UPDATE \"{table}\" SET Used = true")},
    {.purpose = FOR_ROUTINES, .text =
        "  IF to_regclass('\"{stem}_left\"') IS NULL THEN\n"
        "    CREATE VIEW \"{stem}_left\" AS\n"
        "    SELECT count(*) AS Remaining FROM \"{table}\" WHERE NOT Used;\n"
        MAKE_PRIVATE("'\"{stem}_left\"'")
        "  END IF;\n"},
    {.text = "  PERFORM set_config('search_path', path, true);\n"},
    {.purpose = FOR_DEFAULT, .text =
        "  IF NOT EXISTS (SELECT FROM information_schema.columns\n"
        "      WHERE quote_ident(table_schema) = (SELECT relnamespace::regnamespace::text\n"
        "        FROM pg_class WHERE oid = to_regclass('\"{target}\"'))\n"
        "      AND table_name = '{target}' AND column_name = '{column}'\n"
        "      AND " IS_WIDE_ENOUGH("{bits}") ") THEN\n"
        "    RAISE '" BAD_COLUMN "';\n"
        "  END IF;\n"
        "  ALTER TABLE \"{target}\" ALTER \"{column}\" SET DEFAULT \"{stem}_take\"();\n"},
    {.text =
        "END $load$;\n"
        DROP_LOADING
        "COMMIT;\n"},
    {0},
};

const export_script postgres_export = {
    .start = INTRODUCTION("PostgreSQL")
        DELETING "--   SELECT \"{stem}_take\"();\n"
        MARKING "--   SELECT \"{stem}_mark\"();\n"
        COUNTING "--   SELECT Remaining FROM \"{stem}_left\";\n"
        DEFAULTING
        "--   ALTER TABLE \"{target}\" ALTER \"{column}\" SET DEFAULT \"{stem}_take\"();\n"
        "\nBEGIN;\n"
        "SET LOCAL client_min_messages = warning;\n"
        DROP_LOADING
        "CREATE TABLE {loading} (RowID bigint PRIMARY KEY, Value {type} NOT NULL);\n",
    SQL_ROWS, .group_end = ");\n",
    .ending = ending,
};
// clang-format on
