namespace Idmint;

/// <summary>Issues each of its integers once. Threads may share it.</summary>
/// <remarks>A busy pool reserves a block of values ahead. Disposing gives it back, and so does a clean exit.</remarks>
public sealed partial class Pool : IDisposable, IAsyncDisposable
{
    readonly Handle handle = new();
    readonly bool hasScopes;
    volatile bool disposed;

    // .NET runs no finalizers at exit, so open pools would not give back their blocks.
    static Pool() => AppDomain.CurrentDomain.ProcessExit += (_, _) => Handle.None.Call("exit");

    internal Pool(Handle store, string name, ulong largestBlock)
    {
        var opened = handle.Open(
            Kind.Pool, "pool.open", [("name", name), ("largest_block", largestBlock)], parent: store);
        (Name, handle.OnLow) = (name, RaiseLow);
        hasScopes = opened["has_scopes"].Flag;
        // A format of its own, which a draw can still use when another thread has disposed the pool.
        Format = opened["format"].IfAny is { } format ? new CodeFormat(format.Text, isShared: true) : null;
    }

    /// <summary>Raised on the thread pool when a draw first finds the pool or a scope below <c>warnBelow</c>.</summary>
    public event EventHandler<PoolLowEventArgs>? Low;

    /// <summary>Takes the warning that a pool was set back. By default it goes to standard error.</summary>
    /// <remarks>It runs inside the call that noticed the setback. An exception from it is ignored.</remarks>
    public static Action<string>? OnSetback { get; set; }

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
    public long Draw() => idmint_try_draw(Open, out var value) ? value : DrawWaiting();

    /// <summary>Fills the whole span, or draws nothing.</summary>
    public void Draw(Span<long> values) => Open.Draw(values);

    /// <summary>All <c>count</c> values, or none.</summary>
    public long[] DrawMany(int count)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(count);
        var values = new long[count];
        Draw(values);
        return values;
    }

    /// <summary>Gives back the block and stays open: for a process that may be frozen or killed.</summary>
    public void GiveBack() => Open.Call("pool.give_back");

    /// <summary>Gives back the block, once no call is using the pool. Draws that wait their turn fail.</summary>
    public void Dispose()
    {
        disposed = true;
        handle.Dispose();
    }

    internal static void TellOfSetback(string message)
    {
        try
        {
            (OnSetback ?? Console.Error.WriteLine)(message);
        }
        catch (Exception)
        {
            // It must not cost a draw its values. The pool's status still shows the setback.
        }
    }

    long DrawWaiting(ulong ticket = 0)
    {
        Span<long> value = stackalloc long[1];
        Open.Draw(value, ticket);
        return value[0];
    }

    // On another thread, so that a handler may throw, or wait for a draw of its own.
    void RaiseLow(long left, Reply drawn)
    {
        if (Low is { } handlers)
            ThreadPool.QueueUserWorkItem(_ => handlers(
                this, new(left) { Scope = drawn["scope"].IfAny?.Text, Date = drawn["date"].IfAny?.Date }));
    }
}
