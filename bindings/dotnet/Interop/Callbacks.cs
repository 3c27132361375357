using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Idmint.Interop;

/// <summary>Lends one call a stream, or the function that says whether a draw is still wanted.</summary>
sealed unsafe class Callbacks : IDisposable
{
    readonly object target;
    GCHandle self;

    public Callbacks(object target, ref Exchange exchange)
    {
        this.target = target;
        self = GCHandle.Alloc(this);
        exchange = exchange with { Read = &Read, Write = &Write, Keep = &Keep, Context = GCHandle.ToIntPtr(self) };
    }

    /// <summary>An exception cannot pass through C, so it waits here until the call has returned.</summary>
    public ExceptionDispatchInfo? Failure { get; private set; }

    public void Dispose() => self.Free();

    [UnmanagedCallersOnly]
    static byte Write(nint context, byte* data, nint size) =>
        Convert.ToByte(Run(context, stream => stream.Write(new Span<byte>(data, checked((int)size)))));

    [UnmanagedCallersOnly]
    static nint Read(nint context, byte* data, nint size)
    {
        var count = -1;
        Run(context, stream => count = stream.Read(new Span<byte>(data, (int)Math.Min(size, int.MaxValue))));
        return count;
    }

    [UnmanagedCallersOnly]
    static byte Keep(nint context) => Convert.ToByte(((Func<bool>)Of(context).target)());

    static Callbacks Of(nint context) => (Callbacks)GCHandle.FromIntPtr(context).Target!;

    static bool Run(nint context, Action<Stream> action)
    {
        try
        {
            action((Stream)Of(context).target);
            return true;
        }
        catch (Exception error)
        {
            Of(context).Failure ??= ExceptionDispatchInfo.Capture(error);
            return false;
        }
    }
}
