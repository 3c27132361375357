using System.Data;
using System.Data.Common;
using System.Diagnostics.CodeAnalysis;
using System.Runtime.InteropServices;

static class OwnConnection
{
    /// <summary>On an empty database.</summary>
    public static async Task Draw(string url, string pools)
    {
        using var db = new Connection(url);
        Equal(true, Fails(IdmintStatus.NotFound, () => Postgres.Draw(db, "small")).Contains("Install()"));
        Postgres.Install(db);
        db.Run(pools);
        await Postgres.InstallAsync(db);

        Fails(IdmintStatus.Exhausted, () => Postgres.DrawMany(db, "small", 6));
        long[] small = [Postgres.Draw(db, "small"), await Postgres.DrawAsync(db, "small")];
        Same(Integers(1, 5), small.Concat(Postgres.DrawMany(db, "small", 3)).Order());
        Fails(IdmintStatus.Exhausted, () => Postgres.DrawAsync(db, "small").GetAwaiter().GetResult());
        Same(Integers(long.MaxValue - 2, 2), (await Postgres.DrawManyAsync(db, "large", 2)).Order());

        const string scope = "ü'\\ $1 ? @p; --";
        db.Run("BEGIN");
        Postgres.DrawMany(db, "tills", 3, scope);
        db.Run("ROLLBACK");
        Same(Integers(1, 3), Postgres.DrawMany(db, "tills", 3, scope).Order());
        Equal(scope, db.Run("SELECT scope FROM idmint_scopes('tills')").Rows[0][0]);
        var day = new DateOnly(2031, 12, 31);
        Equal("O-2031-", (await Postgres.DrawCodeAsync(db, "orders", "7", day))[..7]);
        Same(Integers(0, 10).Select(i => $"20311231-{i}"), Postgres.DrawCodes(db, "days", 10, date: day).Order());
        Equal(10, Postgres.DrawCode(db, "days").Length);

        Fails(IdmintStatus.NotFound, () => Postgres.Draw(db, "absent"));
        Fails(IdmintStatus.Invalid, () => Postgres.Draw(db, "tills"));
        db.Run("SET default_transaction_read_only = on");
        Equal("25006", Throws<DbException>(() => Postgres.Draw(db, "tills", "1")).SqlState);
        Equal(false, File.ReadAllText("/proc/self/maps").Contains("libidmint"));
    }

    sealed class Refusal(string state, string message) : DbException(message)
    {
        public override string SqlState => state;
    }

    /// <summary>The least provider that reaches a real server, since the checks install nothing from nuget.org.</summary>
    sealed class Connection(string url) : DbConnection
    {
        const string Library = "libpq.so.5";
        [DllImport(Library)] static extern nint PQconnectdb(string url);
        [DllImport(Library)] static extern nint PQexec(nint server, string sql);
        [DllImport(Library)] static extern nint PQresultErrorField(nint result, int field);
        [DllImport(Library)] static extern int PQntuples(nint result);
        [DllImport(Library)] static extern nint PQgetvalue(nint result, int row, int column);

        readonly nint server = PQconnectdb(url);

        public DataTable Run(string sql)
        {
            var result = PQexec(server, sql);
            if (Marshal.PtrToStringUTF8(PQresultErrorField(result, 'C')) is { } state)
                throw new Refusal(state, Marshal.PtrToStringUTF8(PQresultErrorField(result, 'M'))!);
            var table = new DataTable { Columns = { "value" } };
            for (var row = 0; row < PQntuples(result); row++)
                table.Rows.Add(Marshal.PtrToStringUTF8(PQgetvalue(result, row, 0)));
            return table;
        }

        [AllowNull] public override string ConnectionString { get; set; } = "";
        public override string Database => "";
        public override string DataSource => "";
        public override string ServerVersion => "";
        public override ConnectionState State => ConnectionState.Open;
        public override void ChangeDatabase(string name) => throw new NotSupportedException();
        public override void Close() => throw new NotSupportedException();
        public override void Open() => throw new NotSupportedException();
        protected override DbTransaction BeginDbTransaction(IsolationLevel level) => throw new NotSupportedException();
        protected override DbCommand CreateDbCommand() => new Command(this);
    }

    sealed class Command(Connection owner) : DbCommand
    {
        [AllowNull] public override string CommandText { get; set; } = "";
        public override int CommandTimeout { get; set; }
        public override CommandType CommandType { get; set; }
        public override bool DesignTimeVisible { get; set; }
        public override UpdateRowSource UpdatedRowSource { get; set; }
        protected override DbConnection? DbConnection { get; set; }
        protected override DbTransaction? DbTransaction { get; set; }
        protected override DbParameterCollection DbParameterCollection => throw new NotSupportedException();
        public override void Cancel() => throw new NotSupportedException();
        public override int ExecuteNonQuery() => throw new NotSupportedException();
        public override object ExecuteScalar() => throw new NotSupportedException();
        public override void Prepare() => throw new NotSupportedException();
        protected override DbParameter CreateDbParameter() => throw new NotSupportedException();
        protected override DbDataReader ExecuteDbDataReader(CommandBehavior how) =>
            owner.Run(CommandText).CreateDataReader();
    }
}
