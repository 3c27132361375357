namespace Idmint;

/// <summary>A time as an argument: pass a <see cref="DateTimeOffset"/> or a <see cref="DateTime"/>.</summary>
/// <remarks>
/// A <see cref="DateTime"/> of no kind is in UTC, as for the command. .NET's own conversion would take it for local
/// time, so that an ID would depend on the machine's zone.
/// </remarks>
public readonly struct IdTime
{
    IdTime(DateTimeOffset value) => Value = value;

    internal DateTimeOffset Value { get; }

    /// <summary>The same moment.</summary>
    public static implicit operator IdTime(DateTimeOffset time) => new(time);

    /// <summary>In UTC, unless its kind is local.</summary>
    public static implicit operator IdTime(DateTime time) =>
        new(time.Kind == DateTimeKind.Local ? new DateTimeOffset(time) : new DateTimeOffset(time, TimeSpan.Zero));
}
