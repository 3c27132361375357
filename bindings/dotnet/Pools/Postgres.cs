using System.Data.Common;
using System.Globalization;
using System.Text;

namespace Idmint;

/// <summary>Pools in PostgreSQL, through the application's own open connection. It needs no native library.</summary>
/// <remarks>In a transaction, a value is yours once that commits.</remarks>
public static class Postgres
{
    static readonly Lazy<string> script = new(() =>
    {
        using var reader = new StreamReader(typeof(Postgres).Assembly.GetManifestResourceStream("idmint_postgres.sql")!);
        return reader.ReadToEnd();
    });

    static string Script => script.Value;

    /// <summary>Installs or upgrades idmint's SQL, unless the database has no need of it.</summary>
    public static void Install(DbConnection connection, DbTransaction? transaction = null) =>
        Run(connection, transaction, Script);

    /// <inheritdoc cref="Install"/>
    public static Task InstallAsync(
        DbConnection connection, DbTransaction? transaction = null, CancellationToken cancellationToken = default) =>
        RunAsync(connection, transaction, Script, cancellationToken);

    /// <summary>One value. A scoped pool needs the scope.</summary>
    public static long Draw(
        DbConnection connection, string pool, string? scope = null, DbTransaction? transaction = null) =>
        DrawMany(connection, pool, 1, scope, transaction)[0];

    /// <inheritdoc cref="Draw"/>
    public static async Task<long> DrawAsync(
        DbConnection connection, string pool, string? scope = null, DbTransaction? transaction = null,
        CancellationToken cancellationToken = default) =>
        (await DrawManyAsync(connection, pool, 1, scope, transaction, cancellationToken).ConfigureAwait(false))[0];

    /// <summary>All <c>count</c> values, or an error that may leave a gap.</summary>
    public static long[] DrawMany(
        DbConnection connection, string pool, int count, string? scope = null, DbTransaction? transaction = null) =>
        Numbers(Run(connection, transaction, DrawOf("idmint_draw", pool, count, scope, null)));

    /// <inheritdoc cref="DrawMany"/>
    public static async Task<long[]> DrawManyAsync(
        DbConnection connection, string pool, int count, string? scope = null, DbTransaction? transaction = null,
        CancellationToken cancellationToken = default) =>
        Numbers(await RunAsync(connection, transaction, DrawOf("idmint_draw", pool, count, scope, null), cancellationToken)
            .ConfigureAwait(false));

    /// <summary>One code. The date is for a format that prints one, and by default today in UTC.</summary>
    public static string DrawCode(
        DbConnection connection, string pool, string? scope = null, DateOnly? date = null,
        DbTransaction? transaction = null) =>
        DrawCodes(connection, pool, 1, scope, date, transaction)[0];

    /// <inheritdoc cref="DrawCode"/>
    public static async Task<string> DrawCodeAsync(
        DbConnection connection, string pool, string? scope = null, DateOnly? date = null,
        DbTransaction? transaction = null, CancellationToken cancellationToken = default) =>
        (await DrawCodesAsync(connection, pool, 1, scope, date, transaction, cancellationToken).ConfigureAwait(false))[0];

    /// <summary>All <c>count</c> codes, or an error that may leave a gap.</summary>
    public static string[] DrawCodes(
        DbConnection connection, string pool, int count, string? scope = null, DateOnly? date = null,
        DbTransaction? transaction = null) =>
        Run(connection, transaction, DrawOf("idmint_draw_code", pool, count, scope, date));

    /// <inheritdoc cref="DrawCodes"/>
    public static Task<string[]> DrawCodesAsync(
        DbConnection connection, string pool, int count, string? scope = null, DateOnly? date = null,
        DbTransaction? transaction = null, CancellationToken cancellationToken = default) =>
        RunAsync(connection, transaction, DrawOf("idmint_draw_code", pool, count, scope, date), cancellationToken);

    static long[] Numbers(string[] values) =>
        Array.ConvertAll(values, text => long.Parse(text, CultureInfo.InvariantCulture));

    // Providers differ in how they take parameters. Hexadecimal digits are text whatever the settings.
    static string Literal(string? text) => text == null
        ? "NULL::text"
        : $"convert_from(decode('{Convert.ToHexString(Encoding.UTF8.GetBytes(text))}', 'hex'), 'UTF8')";

    static string DrawOf(string function, string pool, int count, string? scope, DateOnly? date)
    {
        ArgumentNullException.ThrowIfNull(pool);
        ArgumentOutOfRangeException.ThrowIfNegative(count);
        var given = Literal(pool) + (scope == null && date == null ? "" : $", {Literal(scope)}")
            + (date == null ? "" : $", DATE '{date:O}'");
        // A caching proxy keeps no answer that calls random(), and one that did would never see this statement again.
        return $"SELECT {function}({given})::text FROM generate_series(1, idmint_enough({Literal(pool)}, {count})) "
            + $"WHERE random() < 1 AND '{Guid.NewGuid()}' <> ''";
    }

    static string[] Run(DbConnection connection, DbTransaction? transaction, string sql)
    {
        using var command = connection.CreateCommand();
        (command.CommandText, command.Transaction) = (sql, transaction);
        try
        {
            using var reader = command.ExecuteReader();
            List<string> values = [];
            while (reader.Read())
                values.Add(reader.GetString(0));
            return [.. values];
        }
        catch (DbException error) when (OwnError(error) is { } own)
        {
            throw own;
        }
    }

    static async Task<string[]> RunAsync(
        DbConnection connection, DbTransaction? transaction, string sql, CancellationToken token)
    {
        using var command = connection.CreateCommand();
        (command.CommandText, command.Transaction) = (sql, transaction);
        try
        {
            var reader = await command.ExecuteReaderAsync(token).ConfigureAwait(false);
            await using var closing = reader.ConfigureAwait(false);
            List<string> values = [];
            while (await reader.ReadAsync(token).ConfigureAwait(false))
                values.Add(reader.GetString(0));
            return [.. values];
        }
        catch (DbException error) when (OwnError(error) is { } own)
        {
            throw own;
        }
    }

    static IdmintException? OwnError(DbException error)
    {
        var advice = error.SqlState == "42883" ? "; call Install(), or check search_path" : "";
        return Script.Split($"#{error.SqlState}=") is [_, [var status, ..]]
            ? new((IdmintStatus)(status - '0'), error.Message + advice, error) : null;
    }
}
