#include "pool/transfer/export_scripts.h"

/* Rows that this transaction took stay in the index until it ends. So a take looks after the last
 * of them first, or filling many rows would take quadratic time. */
#define TAKE(name, change)                                                                         \
    "  IF to_regprocedure('\"{stem}_" name "\"()') IS NULL THEN\n"                                 \
    "    CREATE FUNCTION \"{stem}_" name "\"(OUT taken {type})\n"                                  \
    "    LANGUAGE plpgsql SET search_path FROM CURRENT AS $take$\n"                                \
    "    DECLARE\n"                                                                                \
    "      previous bigint := nullif(current_setting('idmint_export.t{tag}', true), '');\n"        \
    "      place bigint;\n"                                                                        \
    "    BEGIN\n"                                                                                  \
    "      FOREACH previous IN ARRAY ARRAY[coalesce(previous, 0), 0] LOOP\n"                       \
    "        " change "\n"                                                                         \
    "        WHERE RowID = (SELECT RowID FROM \"{table}\" WHERE NOT Used AND RowID > previous\n"   \
    "                       ORDER BY RowID LIMIT 1 FOR UPDATE SKIP LOCKED)\n"                      \
    "        RETURNING RowID, Value INTO place, taken;\n"                                          \
    "        IF FOUND THEN\n"                                                                      \
    "          PERFORM set_config('idmint_export.t{tag}', place::text, true);\n"                   \
    "          RETURN;\n"                                                                          \
    "        END IF;\n"                                                                            \
    "      END LOOP;\n"                                                                            \
    "      RAISE sequence_generator_limit_exceeded USING MESSAGE =\n"                              \
    "        '" EMPTY "';\n"                                                                       \
    "    END $take$;\n"                                                                            \
    "  END IF;\n"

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
        "  shift bigint;\n"
        "BEGIN\n"
        "  -- The list of exports stands beside the table, whoever runs this.\n"
        "  PERFORM set_config('search_path', concat_ws(', ', home,\n"
        "    quote_ident(current_schema()), 'pg_temp'), true);\n"
        "  IF to_regclass(quote_ident(current_schema()) || '.idmint_exports') IS NULL THEN\n"
        "    CREATE TABLE idmint_exports (\n"
        "      Name text PRIMARY KEY, Pool text NOT NULL, Type text NOT NULL);\n"
        "  END IF;\n"
        "  LOCK idmint_exports IN EXCLUSIVE MODE;\n"
        "  SELECT Pool, Type INTO filler, held FROM idmint_exports WHERE Name = '{table}';\n"
        "  IF EXISTS (SELECT FROM idmint_exports WHERE Name = '{loading}') THEN\n"
        "    RAISE '" RUN_BEFORE "';\n"
        "  ELSIF (SELECT count(*) FROM {loading}) <> {count} THEN\n"
        "    RAISE '" INCOMPLETE "';\n"
        "  ELSIF to_regclass('\"{table}\"') IS NULL THEN\n"
        "    CREATE TABLE \"{table}\" (\n"
        "      RowID bigint PRIMARY KEY,\n"
        "      Value {type} NOT NULL,\n"
        "      Used boolean NOT NULL DEFAULT false);\n"
        "    CREATE INDEX ON \"{table}\" (RowID) WHERE NOT Used;\n"
        "  ELSIF {is_foreign} THEN\n"
        "    RAISE '" FOREIGN_TABLE "';\n"
        "  ELSIF coalesce(held, 'bigint') <> '{type}' THEN\n"
        "    RAISE '" WRONG_TYPE "';\n"
        "  END IF;\n"
        "  DELETE FROM idmint_exports WHERE Name = '{table}';\n"
        "  INSERT INTO idmint_exports VALUES\n"
        "    ('{table}', '{pool}', '{type}'), ('{loading}', '{pool}', '{type}');\n"
        "  shift := (SELECT greatest(max(RowID) - {before}, 0) FROM \"{table}\");\n"
        "  INSERT INTO \"{table}\" (RowID, Value) SELECT RowID + shift, Value FROM {loading};\n"
        "  ANALYZE \"{table}\";\n"},
    {.purpose = FOR_ROUTINES, .text = TAKE("take", "DELETE FROM \"{table}\"")},
    {.purpose = FOR_ROUTINES, .text = TAKE("mark", "UPDATE \"{table}\" SET Used = true")},
    {.purpose = FOR_ROUTINES, .text =
        "  IF to_regclass('\"{stem}_left\"') IS NULL THEN\n"
        "    CREATE VIEW \"{stem}_left\" AS\n"
        "    SELECT count(*) AS Remaining FROM \"{table}\" WHERE NOT Used;\n"
        "  END IF;\n"},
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
