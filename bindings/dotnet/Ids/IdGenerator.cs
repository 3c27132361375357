using System.Text;

namespace Idmint;

/// <summary>Makes IDs that ascend, among all who share a state directory. Threads may share it.</summary>
public sealed unsafe class IdGenerator : IDisposable
{
    static IdGenerator? shared;
    static object? sharedLock;

    readonly Handle handle = new();

    /// <summary>Opens a generator. Keep it for the life of the program.</summary>
    /// <param name="layout">A preset, settings or both, such as <c>24,prefix=ord_</c>; by default <c>24</c>.</param>
    /// <param name="hostCode">The host field. By default it is the claimed code, or comes from the host's name.</param>
    /// <param name="hostname">A name to make the host field from.</param>
    /// <param name="stateDirectory">By default that of the command.</param>
    /// <param name="largestLead">An ID further ahead of the clock than this fails. No limit by default.</param>
    /// <param name="coarseClock">Reads a faster clock, which may be a few milliseconds behind.</param>
    public IdGenerator(
        string? layout = null, string? hostCode = null, string? hostname = null, string? stateDirectory = null,
        TimeSpan largestLead = default, bool coarseClock = false)
    {
        Member[] request =
        {
            ("layout", layout), ("host_code", hostCode), ("hostname", hostname), ("state_directory", stateDirectory),
            ("largest_lead_ms", Milliseconds(largestLead)), ("coarse_clock", coarseClock),
        };
        var opened = handle.Open(Kind.Generator, "generator.open", request);
        Layout = new IdLayout(layout);
        if (opened["warning"].IfAny is { } warning)
            (OnWarning ?? Console.Error.WriteLine)(warning.Text);
    }

    /// <summary>Takes the warning that IDs are at risk. By default it goes to standard error.</summary>
    public static Action<string>? OnWarning { get; set; }

    /// <summary>A generator with the defaults, for the whole program. Disposing it does nothing.</summary>
    public static IdGenerator Shared => shared ?? LazyInitializer.EnsureInitialized(
        ref shared, ref sharedLock, () => new IdGenerator { Layout = { IsShared = true } });

    /// <summary>Reads this generator's IDs.</summary>
    public IdLayout Layout { get; }

    /// <summary>Starts again from the clock each mark that is damaged or far ahead, and counts them.</summary>
    /// <remarks>When the clock gets to the IDs that were ahead, only chance keeps new ones apart from them.</remarks>
    /// <param name="layout">By default every layout.</param>
    /// <param name="stateDirectory">By default that of the command.</param>
    public static int ResetState(string? layout = null, string? stateDirectory = null)
    {
        var reply = Handle.None.Call("state.reset", [("layout", layout), ("state_directory", stateDirectory)]);
        return (int)reply["reset"].Number;
    }

    /// <summary>One ID. With a tail of under 8 characters, a call waits for the disk every few seconds.</summary>
    public string New()
    {
        Error error;
        var id = stackalloc byte[IdSize];
        Check(idmint_new(handle, id, IdSize, &error), &error);
        return Encoding.Latin1.GetString(id, Layout.Length);
    }

    /// <summary>Many IDs, in ascending order.</summary>
    public string[] NewMany(int count)
    {
        Error error;
        var ids = RoomFor(count);
        Check(idmint_new_many(handle, ids, ids.Length, count, &error), &error);
        return Split(ids, count);
    }

    /// <summary>An ID for a given time. Only its random field and tail keep it apart from others of that tick.</summary>
    public string NewAt(IdTime time)
    {
        Error error;
        var id = stackalloc byte[IdSize];
        Check(idmint_new_at(handle, Instant.Of(time), id, IdSize, &error), &error);
        return Text(id);
    }

    /// <summary>Distinct, ascending IDs for a given time.</summary>
    public string[] NewManyAt(IdTime time, int count)
    {
        Error error;
        var ids = RoomFor(count);
        Check(idmint_new_many_at(handle, Instant.Of(time), ids, ids.Length, count, 0, count, &error), &error);
        return Split(ids, count);
    }

    /// <summary>For tests: its clock stands at this time, until null gives it back the real one.</summary>
    /// <remarks>That of <see cref="Shared"/> also dates the codes of every <see cref="Pool"/>.</remarks>
    public void SetClock(IdTime? time)
    {
        handle.Call("generator.set_clock", [("time", time)]);
        if (Layout.IsShared)
            Handle.None.Call("code.set_today", [("time", time)]);
    }

    /// <summary>Where the mark is kept, who shares it, and the host code in use.</summary>
    public GeneratorState GetState()
    {
        var state = handle.Call("generator.state");
        return new GeneratorState
        {
            Scope = Enum.Parse<StateScope>(state["scope"].Text, ignoreCase: true),
            Directory = state["directory"].IfAny?.Text,
            MarkName = state["mark"].IfAny?.Text,
            FallbackCause = state["fallback_cause"].IfAny?.Text,
            IsAtRisk = state["at_risk"].Flag,
            Lead = TimeSpan.FromMicroseconds(state["lead_microseconds"].Number),
            HostCode = state["host"].Text,
            Claimed = state["claimed"].Flag,
            ClaimedUntil = state["claimed_until"].IfAny?.Time,
        };
    }

    /// <summary>Frees the generator and its layout, once no call is using them.</summary>
    public void Dispose()
    {
        if (!Layout.IsShared)
            handle.Dispose();
        Layout.Dispose();
    }

    byte[] RoomFor(int count)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(count);
        return new byte[checked(count * Layout.Length)];
    }

    string[] Split(byte[] ids, int count)
    {
        var texts = new string[count];
        for (var i = 0; i < count; i++)
            texts[i] = Encoding.Latin1.GetString(ids, i * Layout.Length, Layout.Length);
        return texts;
    }
}
