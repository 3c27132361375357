namespace Idmint;

/// <summary>Where pools are kept. Threads may share it, and it stays open until its pools are disposed.</summary>
public sealed partial class PoolStore : IDisposable
{
    readonly Handle handle = new();

    /// <param name="location">
    /// An SQLite file's path, <c>postgresql://...</c> or <c>etcd://...</c>; by default the command's store.
    /// <c>:memory:</c> is a new, empty store for a test.
    /// </param>
    /// <param name="timeLimit">For each call to the store; 30 seconds by default.</param>
    public PoolStore(string? location = null, TimeSpan timeLimit = default) =>
        handle.Open(Kind.Store, "store.open",
            [("location", location), ("time_limit_ms", Milliseconds(timeLimit)), ("in_memory", location == ":memory:")]);

    /// <summary>Both ends are included. With <c>growTo</c>, the pool extends itself up to that value.</summary>
    /// <remarks>
    /// By default the pool is low at a tenth of its values, and with a <c>warnBelow</c> of 0 never.
    /// With <c>ifNotExists</c>, a pool of that name and first range is left as it is.
    /// A <c>key</c> of 16 bytes takes the place of a fresh one.
    /// A <c>scoped</c> pool has its whole range once for each scope, such as a tenant.
    /// </remarks>
    public void CreatePool(
        string name, long min, long max, long? warnBelow = null, long? growTo = null, bool ifNotExists = false,
        byte[]? key = null, bool scoped = false) =>
        Create(name, null, min, max, key, warnBelow, growTo, ifNotExists, scoped);

    /// <summary>A pool of codes, whose format never changes. <c>min</c> and <c>max</c> narrow their numbers.</summary>
    public void CreateCodePool(
        string name, string format, long min = 0, long? max = null, byte[]? key = null, long? warnBelow = null,
        long? growTo = null, bool ifNotExists = false, bool scoped = false) =>
        Create(name, Required(format), min, max, key, warnBelow, growTo, ifNotExists, scoped);

    /// <summary>A pool that is made again goes on where it was. After <c>forget</c>, its values may repeat.</summary>
    public void DropPool(string name, bool forget = false) =>
        handle.Call("pool.drop", [("name", name), ("forget", forget)]);

    /// <summary>The names of the pools, in ordinal order.</summary>
    public IReadOnlyList<string> ListPools() => handle.Call("pool.list")["names"].Items(name => name.Text);

    /// <summary>A crash loses at most <c>largestBlock</c> values; 0 means the default.</summary>
    public Pool OpenPool(string name, long largestBlock = 0) => new(handle, name, checked((ulong)largestBlock));

    /// <summary>Writes all of a pool as JSON, with its secret key.</summary>
    /// <param name="name">The pool.</param>
    /// <param name="stream">It is flushed, and left open.</param>
    /// <param name="retire">First stops the pool for good, so that the dump is its last state.</param>
    public void DumpPool(string name, Stream stream, bool retire = false) =>
        handle.CallWithOutput("pool.dump", stream, [("name", name), ("retire", retire)]);

    /// <summary>Creates the pool of a dump.</summary>
    public RestoreReport RestorePool(Stream stream)
    {
        ArgumentNullException.ThrowIfNull(stream);
        var report = handle.Call("pool.restore", stream: stream);
        return new RestoreReport(report["name"].Text, report["original_retired"].Flag);
    }

    /// <summary>Brings a PostgreSQL store up to this release, as its owner. Other stores need no upgrade.</summary>
    public UpgradeReport Upgrade(bool dryRun = false)
    {
        var report = handle.Call("store.upgrade", [("dry_run", dryRun)]);
        return new UpgradeReport(report["store_due"].Flag, report["edition_due"].Flag);
    }

    /// <summary>Closes the store, once its pools are disposed and no call is using it.</summary>
    public void Dispose() => handle.Dispose();

    void Create(
        string name, string? format, long min, long? max, byte[]? key, long? warnBelow, long? growTo, bool ifNotExists,
        bool scoped)
    {
        Member[] request =
        {
            ("name", name), ("format", format), ("min", min), ("max", max), ("scoped", scoped),
            ("warn_below", checked((ulong?)warnBelow)), ("grow_to", growTo), ("if_not_exists", ifNotExists),
        };
        handle.Call("pool.create", request, key == null ? default : CheckKey(key));
    }
}
