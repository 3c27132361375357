package idmint;

import idmint.IdmintException.Status;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.UUID;

/**
 * Pools in PostgreSQL, through the application's own connection. It loads no native library. In a transaction, a
 * value is yours once that commits. A failure that is not a pool's stays the driver's {@link SQLException}, so that
 * a loop that retries a transaction still knows it.
 */
public final class Postgres {
    private static String script;

    private Postgres() { }

    /** Installs or upgrades idmint's SQL, unless the database has no need of it. It needs no superuser. */
    public static void install(Connection connection) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            statement.execute(script());
        } catch (SQLException failure) {
            throw unlessOwn(failure);
        }
    }

    /** One number. */
    public static long draw(Connection connection, String pool) throws SQLException {
        return draw(connection, pool, null);
    }

    /** One number of a scope. */
    public static long draw(Connection connection, String pool, String scope) throws SQLException {
        return drawMany(connection, pool, 1, scope)[0];
    }

    /** All {@code count} numbers, or an error that may leave a gap. The scope may be null. */
    public static long[] drawMany(Connection connection, String pool, int count, String scope) throws SQLException {
        return drawn(connection, "idmint_draw(?, ?::text)", count, pool, scope).stream()
                .mapToLong(Long::parseLong).toArray();
    }

    /** One code. */
    public static String drawCode(Connection connection, String pool) throws SQLException {
        return drawCode(connection, pool, null, null);
    }

    /** One code of a scope or a date. Either may be null, and the date is then today in UTC. */
    public static String drawCode(Connection connection, String pool, String scope, LocalDate date)
            throws SQLException {
        return drawCodes(connection, pool, 1, scope, date).get(0);
    }

    /** All {@code count} codes, or an error that may leave a gap. */
    public static List<String> drawCodes(Connection connection, String pool, int count, String scope, LocalDate date)
            throws SQLException {
        return drawn(connection, "idmint_draw_code(?, ?::text, ?::date)", count, pool, scope,
                Objects.toString(date, null));
    }

    private static List<String> drawn(Connection connection, String call, int count, String... arguments)
            throws SQLException {
        Objects.requireNonNull(arguments[0], "pool");
        // A caching proxy keeps no answer that calls random(), and one that did would never see this request again.
        String sql = "SELECT " + call + "::text FROM generate_series(1, idmint_enough(?, ?)) "
                + "WHERE random() < 1 AND ? <> ''";
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            for (int i = 0; i < arguments.length; i++) {
                statement.setString(i + 1, arguments[i]);
            }
            statement.setString(arguments.length + 1, arguments[0]);
            statement.setInt(arguments.length + 2, Options.requireCount(count));
            statement.setString(arguments.length + 3, UUID.randomUUID().toString());
            List<String> values = new ArrayList<>();
            try (ResultSet rows = statement.executeQuery()) {
                while (rows.next()) {
                    values.add(rows.getString(1));
                }
            }
            return values;
        } catch (SQLException failure) {
            throw unlessOwn(failure);
        }
    }

    private static SQLException unlessOwn(SQLException failure) {
        String[] parts = script().split("#" + failure.getSQLState() + "=");
        if (parts.length < 2) {
            return failure;
        }
        String advice = "42883".equals(failure.getSQLState()) ? "; call Postgres.install, or check search_path" : "";
        throw new IdmintException(Status.values()[parts[1].charAt(0) - '1'], failure.getMessage() + advice, failure);
    }

    private static synchronized String script() {
        if (script == null) {
            try (InputStream file = Postgres.class.getResourceAsStream("native/idmint_postgres.sql")) {
                script = new String(file.readAllBytes(), StandardCharsets.UTF_8);
            } catch (IOException failure) {
                throw new UncheckedIOException(failure);
            }
        }
        return script;
    }
}
