namespace Idmint;

/// <summary>Where pools are kept. Threads may share it, and it stays open until its pools are disposed.</summary>
public sealed unsafe partial class PoolStore : IDisposable
{
    readonly Handle handle;

    /// <param name="location">
    /// An SQLite file's path, <c>postgresql://...</c> or <c>etcd://...</c>; by default the command's store.
    /// </param>
    /// <param name="timeLimit">For each call to the store; 30 seconds by default.</param>
    public PoolStore(string? location = null, TimeSpan timeLimit = default)
    {
        using Utf8String text = new(location);
        var options = new StoreOptions
        {
            Size = sizeof(StoreOptions),
            Location = text.Pointer,
            TimeLimit = Milliseconds(timeLimit),
        };
        Error error;
        Check(idmint_store_open(out var store, &options, &error), &error);
        handle = new Handle(store, idmint_store_close);
    }

    /// <summary>Both ends are included. With <c>growTo</c>, the pool extends itself up to that value.</summary>
    /// <remarks>
    /// By default the pool is low at a tenth of its values, and with a <c>warnBelow</c> of 0 never.
    /// With <c>ifNotExists</c>, a pool of that name and first range is left as it is.
    /// </remarks>
    public void CreatePool(
        string name, long min, long max, long? warnBelow = null, long? growTo = null, bool ifNotExists = false) =>
        Create(name, min, max, PoolSettings.Of(warnBelow, growTo, ifNotExists));

    /// <summary>The same, with 16 bytes of key in place of a fresh one.</summary>
    public void CreatePool(
        string name, long min, long max, byte[] key, long? warnBelow = null, long? growTo = null,
        bool ifNotExists = false)
    {
        CheckKey(key);
        fixed (byte* bytes = key)
            Create(name, min, max, PoolSettings.Of(warnBelow, growTo, ifNotExists) with { Key = bytes });
    }

    /// <summary>A pool of codes, whose format never changes. <c>min</c> and <c>max</c> narrow their numbers.</summary>
    public void CreateCodePool(
        string name, string format, long min = 0, long? max = null, byte[]? key = null, long? warnBelow = null,
        long? growTo = null, bool ifNotExists = false)
    {
        if (key != null)
            CheckKey(key);
        using var codes = new CodeFormat(format);
        var range = new ValueRange(min, max ?? codes.Capacity - 1);
        Error error;
        fixed (byte* bytes = key)
        {
            var settings = PoolSettings.Of(warnBelow, growTo, ifNotExists) with { Key = bytes };
            Check(idmint_code_pool_create(handle, Whole(name), format, &range, &settings, &error), &error);
        }
    }

    /// <summary>Forgets a pool, and what it has issued.</summary>
    public void DropPool(string name)
    {
        Error error;
        Check(idmint_pool_drop(handle, Whole(name), &error), &error);
    }

    /// <summary>The names of the pools, in ordinal order.</summary>
    public IReadOnlyList<string> ListPools()
    {
        List<string> names = [];
        using var callbacks = new Callbacks(names);
        Error error;
        callbacks.Check(idmint_pool_list(handle, &Callbacks.AddName, callbacks.Context, &error), &error);
        return names;
    }

    /// <summary>A crash loses at most <c>largestBlock</c> values; 0 means the default.</summary>
    public Pool OpenPool(string name, long largestBlock = 0) => new(handle, name, checked((ulong)largestBlock));

    /// <summary>Writes all of a pool as JSON, with its secret key.</summary>
    /// <param name="name">The pool.</param>
    /// <param name="stream">It is flushed, and left open.</param>
    /// <param name="retire">First stops the pool for good, so that the dump is its last state.</param>
    public void DumpPool(string name, Stream stream, bool retire = false)
    {
        using var callbacks = Callbacks.Writing(stream);
        Error error;
        var status = idmint_pool_dump(handle, Whole(name), retire, &Callbacks.Write, callbacks.Context, &error);
        callbacks.Check(status, &error);
        stream.Flush();
    }

    /// <summary>Creates the pool of a dump.</summary>
    public RestoreReport RestorePool(Stream stream)
    {
        ArgumentNullException.ThrowIfNull(stream);
        using var callbacks = new Callbacks(stream);
        var info = new RestoreInfo { Size = sizeof(RestoreInfo) };
        Error error;
        callbacks.Check(idmint_pool_restore(handle, &Callbacks.Read, callbacks.Context, &info, &error), &error);
        return new RestoreReport(Text(info.Name), info.OriginalRetired);
    }

    /// <summary>Brings a PostgreSQL store up to this release, as its owner. Other stores need no upgrade.</summary>
    public UpgradeReport Upgrade(bool dryRun = false)
    {
        var info = new UpgradeInfo { Size = sizeof(UpgradeInfo) };
        Error error;
        Check(idmint_store_upgrade(handle, dryRun, &info, &error), &error);
        return new UpgradeReport(info.StoreDue, info.EditionDue);
    }

    /// <summary>Closes the store, once its pools are disposed and no call is using it.</summary>
    public void Dispose() => handle.Dispose();

    void Create(string name, long min, long max, PoolSettings settings)
    {
        Error error;
        Check(idmint_pool_create(handle, Whole(name), min, max, &settings, &error), &error);
    }
}
