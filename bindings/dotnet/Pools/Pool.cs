using System.Runtime.InteropServices;

namespace Idmint;

/// <summary>Issues each of its integers once. Threads may share it.</summary>
/// <remarks>A busy pool reserves a block of values ahead. Disposing gives it back, and so does a clean exit.</remarks>
public sealed unsafe partial class Pool : IDisposable, IAsyncDisposable
{
    readonly Handle handle;
    volatile bool disposed;

    internal Pool(Handle store, string name, ulong largestBlock)
    {
        using var hold = store.Keep();
        Name = Whole(name)!;
        var self = GCHandle.Alloc(this, GCHandleType.Weak);
        var options = new PoolOptions
        {
            Size = sizeof(PoolOptions),
            LargestBlock = largestBlock,
            OnLow = &OnLow,
            Context = GCHandle.ToIntPtr(self),
        };
        Error error;
        var status = idmint_pool_open(out var pool, store, name, &options, &error);
        if (status != 0)
            self.Free();
        Check(status, &error);
        OpenPools.Add(pool);
        handle = new Handle(pool, pointer =>
        {
            OpenPools.Close(pointer);
            self.Free();
        }, store);
        // A copy, which a draw can still use when another thread has disposed the pool.
        if (idmint_pool_format(pool) is not 0 and var format)
        {
            var info = new CodeFormatInfo { Size = sizeof(CodeFormatInfo) };
            idmint_code_format_describe(format, &info);
            Format = new CodeFormat(Text(info.Text), isShared: true);
        }
    }

    /// <summary>Raised on the thread pool when a draw first finds the pool below its <c>warnBelow</c>.</summary>
    public event EventHandler<PoolLowEventArgs>? Low;

    /// <summary>The pool's name in its store.</summary>
    public string Name { get; }

    // By itself, a disposed handle lets calls in for as long as any is still inside.
    Handle Open
    {
        get
        {
            ObjectDisposedException.ThrowIf(disposed, this);
            return handle;
        }
    }

    /// <summary>One value. It waits for the store when the block is used up.</summary>
    public long Draw()
    {
        Error error;
        Check(idmint_draw(Open, out var value, &error), &error);
        HoldNothingAtExit();
        return value;
    }

    /// <summary>Fills the whole span, or draws nothing.</summary>
    public void Draw(Span<long> values)
    {
        Error error;
        Check(idmint_draw_many(Open, values, values.Length, &error), &error);
        HoldNothingAtExit();
    }

    /// <summary>All <c>count</c> values, or none.</summary>
    public long[] DrawMany(int count)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(count);
        var values = new long[count];
        Draw(values);
        return values;
    }

    /// <summary>Gives back the block and stays open: for a process that may be frozen or killed.</summary>
    public void GiveBack()
    {
        Error error;
        Check(idmint_pool_give_back(Open, &error), &error);
    }

    /// <summary>Gives back the block, once no call is using the pool. Draws that wait their turn fail.</summary>
    public void Dispose()
    {
        disposed = true;
        handle.Dispose();
    }

    // On another thread, so that a handler may throw, or wait for a draw of its own.
    [UnmanagedCallersOnly]
    static void OnLow(nint context, byte* name, long left)
    {
        if (GCHandle.FromIntPtr(context).Target is Pool pool && pool.Low is { } handlers)
            ThreadPool.QueueUserWorkItem(_ => handlers(pool, new PoolLowEventArgs(left)));
    }

    void HoldNothingAtExit()
    {
        if (!OpenPools.Exiting)
            return;
        try
        {
            GiveBack();
        }
        catch (Exception error) when (error is IdmintException or ObjectDisposedException)
        {
            // The draw stands, and the block is at worst a gap.
        }
    }
}
