package idmint.hibernate;

import idmint.Postgres;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;

/** A column that draws from a pool. Where all is in place already, setting it up needs only the right to draw. */
record DrawnColumn(Drawn drawn, String table, String column, String scopeColumn, String dateColumn) {
    void setUp(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            // Instances that start together take turns, and each sees what the one before it did.
            statement.execute("SET TRANSACTION ISOLATION LEVEL READ COMMITTED;"
                    + " SELECT pg_advisory_xact_lock(hashtextextended('idmint.hibernate', 0))");
        }
        Postgres.install(connection);
        if (!drawn.format().isEmpty() || drawn.max() != Long.MIN_VALUE) {
            createOrWiden(connection);
        }
        String lacksPool = select(connection, """
                1 FROM pg_attribute a, (VALUES (?::text, ?::name)) AS pool (name, scope)
                WHERE attrelid = to_regclass(?) AND attname = ?
                AND NOT EXISTS (SELECT FROM pg_attrdef WHERE adrelid = attrelid AND adnum = attnum
                    AND strpos(pg_get_expr(adbin, adrelid), quote_literal(pool.name)) > 0)
                AND NOT EXISTS (SELECT FROM pg_trigger t WHERE tgrelid = attrelid AND tgname = ('idmint_' || attname)::name
                    AND strpos(pg_get_triggerdef(t.oid), 'idmint_fill(' || quote_literal(pool.name)) > 0
                    AND (scope IS NULL OR tgattr[1] IN (
                        SELECT attnum FROM pg_attribute WHERE attrelid = tgrelid AND attname = scope)))""",
                drawn.pool(), scopeColumn, table, column);
        if (lacksPool != null) {
            // This excludes what the column holds, and makes each draw look at it.
            select(connection, "idmint_adopt(?, ?::regclass, ?::name, skip_misfits => true, scope_column => ?::name,"
                    + " date_column => ?::name)", drawn.pool(), table, column, scopeColumn, dateColumn);
            // A draw looks only in an index. With none, it could repeat a value that the program assigns.
            String indexing = select(connection, """
                    format('CREATE INDEX ON %s (%I%s)', attrelid::regclass, attname, ', ' || quote_ident(?::text))
                    FROM pg_attribute WHERE attrelid = ?::regclass AND attname = ? AND NOT EXISTS (
                        SELECT FROM pg_index WHERE indrelid = attrelid AND indpred IS NULL AND (indkey[0] = attnum
                            OR indkey[1] = attnum AND pg_get_indexdef(indexrelid, 1, false) = quote_ident(?::text)))""",
                    scopeColumn, table, column, scopeColumn);
            if (indexing != null) {
                try (Statement statement = connection.createStatement()) {
                    statement.execute(indexing);
                }
            }
        }
    }

    private void createOrWiden(Connection connection) throws SQLException {
        String pool = drawn.pool();
        boolean scoped = scopeColumn != null;
        String ranges = select(connection,
                "ranges FROM idmint_pools WHERE name = ? AND coalesce(format, '') = ? AND scoped = ?",
                pool, drawn.format(), scoped);
        long[] bounds = ranges == null ? null
                : Arrays.stream(ranges.split("\\.\\.|,")).map(String::trim).mapToLong(Long::parseLong).toArray();
        // Creating fails, and says why, if the name is that of another kind of pool.
        if (!drawn.format().isEmpty()) {
            if (bounds == null) {
                select(connection, "idmint_code_pool_create(?, ?, if_not_exists => true, scoped => ?)",
                        pool, drawn.format(), scoped);
            }
        } else if (bounds == null || bounds[0] < drawn.min() || bounds[1] > drawn.max()) {
            select(connection, "idmint_pool_create(?, ?, ?, if_not_exists => true, scoped => ?)",
                    pool, drawn.min(), drawn.max(), scoped);
        } else {
            Arrays.sort(bounds);
            if (bounds[bounds.length - 1] < drawn.max()) {
                select(connection, "idmint_pool_extend(?, ?)", pool, drawn.max());
            }
            if (bounds[0] > drawn.min()) {
                select(connection, "idmint_pool_extend(?, ?, ?)", pool, drawn.min(), bounds[0] - 1);
            }
        }
    }

    /** The first value, or null. */
    private static String select(Connection connection, String sql, Object... arguments) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement("SELECT " + sql)) {
            for (int i = 0; i < arguments.length; i++) {
                statement.setObject(i + 1, arguments[i]);
            }
            try (ResultSet rows = statement.executeQuery()) {
                return rows.next() ? rows.getString(1) : null;
            }
        }
    }
}
