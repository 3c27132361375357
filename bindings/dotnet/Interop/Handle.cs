global using Member = (string Name, object? Value);
using System.Runtime.InteropServices;

namespace Idmint.Interop;

/// <summary>One reference to an idmint_handle. A typed call that is given this gets the handle's object.</summary>
sealed unsafe class Handle() : SafeHandle(0, ownsHandle: true)
{
    /// <summary>For the operations that need no handle.</summary>
    public static readonly Handle None = new();

    // About the size of a code format's tables. The collector sees only this small object, and would let them pile up.
    const long TableSize = 64 << 10;

    nint counted;
    bool hasTables;

    public override bool IsInvalid => counted == 0;

    /// <summary>Hears how many values are left, and the reply, when a call is the first to find a pool low.</summary>
    public Action<long, Reply>? OnLow { get; set; }

    public Reply Open(
        Kind kind, string operation, Member[] members, ReadOnlySpan<byte> key = default, Handle? parent = null)
    {
        using (var hold = new Hold(parent ?? None))
            counted = idmint_handle_new(hold.Counted);
        if (IsInvalid)
            throw new IdmintException(IdmintStatus.NoMemory, "out of memory");
        try
        {
            var reply = Call(operation, members, key);
            SetHandle(idmint_handle_object(counted, kind));
            hasTables = kind is not (Kind.Store or Kind.Pool);
            if (hasTables)
                GC.AddMemoryPressure(TableSize);
            return reply;
        }
        catch
        {
            Dispose();
            throw;
        }
    }

    /// <summary>Runs an operation, which may read the stream or write to it.</summary>
    public Reply Call(
        string operation, Member[]? members = null, ReadOnlySpan<byte> key = default, Stream? stream = null,
        Exchange exchange = default, Func<bool>? isWanted = null)
    {
        using var hold = new Hold(this);
        using var request = new Request(members ?? [], key);
        using var callbacks = stream != null ? new Callbacks(stream, ref exchange)
            : isWanted != null ? new Callbacks(isWanted, ref exchange) : null;
        Error error;
        exchange.Size = sizeof(Exchange);
        var status = idmint_call(counted, operation, request.Json, &exchange, &error);
        // Decoded before it is parsed, because a path or a host name may not be UTF-8.
        var reply = status == 0 ? Reply.Parse(Text(exchange.Reply)) : default;
        idmint_exchange_clear(&exchange);
        Finish(status, &exchange, callbacks, &error, reply);
        return reply;
    }

    public Reply CallWithList<T>(string operation, ReadOnlySpan<T> list, Member[] members) where T : unmanaged
    {
        fixed (T* first = list)
        {
            var exchange = new Exchange { Input = (nint)first, InputSize = (nint)list.Length * sizeof(T) };
            return Call(operation, members, exchange: exchange);
        }
    }

    public void CallWithOutput(string operation, Stream stream, Member[] members)
    {
        ArgumentNullException.ThrowIfNull(stream);
        // Found out here, before values are drawn or a pool is retired.
        if (!stream.CanWrite)
            throw new ArgumentException("it cannot be written", nameof(stream));
        Call(operation, members, stream: stream);
        stream.Flush();
    }

    /// <summary>A draw that may wait. Its values go back if <c>isWanted</c> then gives false.</summary>
    public void Draw(Span<long> values, ulong ticket = 0, Func<bool>? isWanted = null)
    {
        using var hold = new Hold(this);
        var exchange = new Exchange { Size = sizeof(Exchange), Ticket = ticket };
        using var callbacks = isWanted == null ? null : new Callbacks(isWanted, ref exchange);
        Error error;
        Finish(idmint_handle_draw(counted, values, values.Length, &exchange, &error), &exchange, callbacks, &error);
    }

    // Never "close", which would end a store's pools with it.
    protected override bool ReleaseHandle()
    {
        idmint_handle_release(counted);
        if (hasTables)
            GC.RemoveMemoryPressure(TableSize);
        return true;
    }

    void Finish(int status, Exchange* exchange, Callbacks? callbacks, Error* error, Reply reply = default)
    {
        if (exchange->Setback[0] != 0)
            Pool.TellOfSetback(Text(exchange->Setback));
        if (exchange->Low)
            OnLow?.Invoke(exchange->Left, reply);
        callbacks?.Failure?.Throw();
        Check(status, error);
    }

    /// <summary>Puts off the release, by Dispose or by the finalizer.</summary>
    readonly struct Hold : IDisposable
    {
        readonly Handle held;

        public Hold(Handle handle)
        {
            var added = false;
            (held = handle).DangerousAddRef(ref added);
        }

        public nint Counted => held.counted;

        public void Dispose() => held.DangerousRelease();
    }
}
