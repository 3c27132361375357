using System.Diagnostics;
using System.Reflection;
using System.Runtime.CompilerServices;
using System.Runtime.Loader;

/// <summary>Programs whose output, or whose effect on a store, check_dotnet.py judges.</summary>
static class Scenarios
{
    const int Draws = 20_000;

    /// <summary>Prints IDs, and values of the pool "shared".</summary>
    public static void Draw(string location)
    {
        using var store = new PoolStore(location);
        using var pool = store.OpenPool("shared", largestBlock: 1000);
        var lines = new string[Draws];
        Parallel.For(0, Draws, i => lines[i] = $"{IdGenerator.Shared.New()} {pool.Draw()}");
        Console.WriteLine(string.Join('\n', lines));
    }

    /// <summary>The same, beside a copy of this program that has its own assemblies and native files.</summary>
    public static void DrawBesideACopy(string location, string copy)
    {
        var theirs = new Plugin(copy).LoadFromAssemblyPath(copy).GetType(nameof(Scenarios))!.GetMethod(nameof(Draw))!;
        Parallel.Invoke(() => Draw(location), () => theirs.Invoke(null, [location]));
        Equal(2, Modules().Count(path => Path.GetFileNameWithoutExtension(path) == "libidmint"));
    }

    /// <summary>Prints the files that are loaded once a store has been used.</summary>
    public static async Task Reach(string location)
    {
        using var store = new PoolStore(location);
        await using var pool = store.NewPool(10);
        Same(Integers(1, 10), (await pool.DrawManyAsync(9)).Append(await pool.DrawAsync()).Order());
        Console.WriteLine(string.Join('\n', Modules()));
    }

    public static void Refusal(string location)
    {
        var error = Throws<IdmintException>(() => new PoolStore(location).ListPools());
        Console.WriteLine($"{error.Status}: {error.Message}");
    }

    /// <summary>Ends with a block of the pool "p" in hand, and prints how many values it drew.</summary>
    public static void Leave(string location, string manner)
    {
        var store = new PoolStore(location);
        if (manner is "collected" or "unfinalized")
        {
            Abandon(store);
            GC.Collect();
            if (manner == "collected")
                GC.WaitForPendingFinalizers();
            return;
        }
        var pool = store.OpenPool("p");
        Console.WriteLine(DrawUntilHolding(store, pool));
        AppDomain.CurrentDomain.ProcessExit += (_, _) =>
        {
            GC.KeepAlive(pool);
            if (manner == "drawing")
                Equal(20, Enumerable.Range(0, 20).Count(_ => pool.Draw() > 0));
        };
        if (manner == "disposed")
            pool.Dispose();
        if (manner == "exit")
        {
            Passed();
            Environment.Exit(0);
        }
    }

    /// <summary>Writes rows with the program's own SQLite, draws, and lets another process draw, in turns.</summary>
    public static void BesideOwnSqlite(string path, string mode, string location)
    {
        using var database = new OwnSqlite(path);
        database.Execute($"PRAGMA journal_mode = {mode}; CREATE TABLE orders (id)");
        for (var round = 0; round < 3; round++)
        {
            database.Execute("INSERT INTO orders VALUES (1)");
            DrawOne(location);
            using var other = Process.Start(
                Environment.ProcessPath!, [typeof(Scenarios).Assembly.Location, "Scenarios.DrawOne", location]);
            other.WaitForExit();
        }
    }

    public static void DrawOne(string location)
    {
        try
        {
            using var store = new PoolStore(location);
            using var pool = store.OpenPool("p");
            Console.WriteLine(pool.Draw());
        }
        catch (IdmintException error)
        {
            Console.WriteLine($"{error.Status}: {error.Message}");
        }
    }

    /// <summary>Opens three generators, and prints their scope.</summary>
    public static void Scope(string layout, string listener)
    {
        if (listener == "own")
            IdGenerator.OnWarning = message => Console.WriteLine($"heard {message}");
        using IdGenerator first = new(layout), second = new(layout);
        Console.WriteLine(IdGenerator.Shared.GetState().Scope);
    }

    /// <summary>Prints the ID of an old row, whose time each call must read alike whatever its kind.</summary>
    public static void BackfillInTokyo(string text, string key)
    {
        var (generator, layout, noKind) = (IdGenerator.Shared, IdGenerator.Shared.Layout, DateTime.Parse(text));
        var moment = new DateTimeOffset(noKind, TimeSpan.Zero);
        Equal((DateTimeKind.Unspecified, noKind.AddHours(9)), (noKind.Kind, moment.LocalDateTime));
        var floor = layout.Floor(moment);
        foreach (var time in new[] { noKind, moment.UtcDateTime, moment.LocalDateTime })
        {
            Equal((floor, floor), layout.Bounds(time, moment));
            Equal((floor, floor), layout.Bounds(moment, time));
            Equal((floor, floor), (layout.Floor(time), layout.Compose(new IdFields(time, 0, 0, 0))));
            string[] ids = [layout.Backfill(time, 1), generator.NewAt(time), .. generator.NewManyAt(time, 1)];
            Same([moment, moment, moment], ids.Select(id => layout.Parse(id).Time));
            Same(layout.Candidates(floor, latest: moment), layout.Candidates(floor, latest: (DateTime?)time));
        }
        Console.WriteLine(layout.Backfill(noKind, long.Parse(key)));
    }

    internal static int DrawUntilHolding(PoolStore store, Pool pool)
    {
        var count = 0;
        for (; pool.GetStatus().Remaining - store.Remaining(pool.Name) < 10; count++)
            pool.Draw();
        return count;
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    static void Abandon(PoolStore store) => Console.WriteLine(DrawUntilHolding(store, store.OpenPool("p")));

    static IEnumerable<string> Modules() =>
        Process.GetCurrentProcess().Modules.Cast<ProcessModule>().Select(module => module.FileName).Distinct();

    sealed class Plugin(string path) : AssemblyLoadContext
    {
        readonly AssemblyDependencyResolver resolver = new(path);

        protected override Assembly? Load(AssemblyName name) =>
            resolver.ResolveAssemblyToPath(name) is { } found ? LoadFromAssemblyPath(found) : null;

        protected override nint LoadUnmanagedDll(string name) =>
            resolver.ResolveUnmanagedDllToPath(name) is { } found ? LoadUnmanagedDllFromPath(found) : 0;
    }
}
