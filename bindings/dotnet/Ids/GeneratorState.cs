namespace Idmint;

/// <summary>Who shares a generator's mark, the counter that keeps IDs apart.</summary>
public enum StateScope
{
    /// <summary>All who name the same directory.</summary>
    Named,
    /// <summary>All who may write to the machine's directory.</summary>
    Machine,
    /// <summary>This user.</summary>
    User,
    /// <summary>This process alone, because no directory could be used.</summary>
    Process,
    /// <summary>This user, who has no home to write to, through a folder that a restart may remove.</summary>
    Temporary = 5,
}

/// <summary>The state behind a generator's IDs.</summary>
public sealed record GeneratorState
{
    /// <summary>Who shares the mark.</summary>
    public StateScope Scope { get; init; }

    /// <summary>The state directory.</summary>
    public string? Directory { get; init; }

    /// <summary>The mark's file in that directory.</summary>
    public string? MarkName { get; init; }

    /// <summary>Why the scope is <see cref="StateScope.Temporary"/> or <see cref="StateScope.Process"/>.</summary>
    public string? FallbackCause { get; init; }

    /// <summary>Whether no directory could be used, and the layout has no tail that makes up for it.</summary>
    public bool IsAtRisk { get; init; }

    /// <summary>How far the newest ID is ahead of the clock.</summary>
    public TimeSpan Lead { get; init; }

    /// <summary>The host field of new IDs.</summary>
    public required string HostCode { get; init; }

    /// <summary>Whether the code comes from a claim.</summary>
    public bool Claimed { get; init; }

    /// <summary>When that claim ends; null if it is for good.</summary>
    public DateTimeOffset? ClaimedUntil { get; init; }
}
