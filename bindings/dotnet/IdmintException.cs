namespace Idmint;

/// <summary>Why a call failed: the values of <c>idmint_status</c>.</summary>
public enum IdmintStatus
{
    /// <summary>A bad argument, layout, name or time.</summary>
    Invalid = 1,
    /// <summary>The text is not an ID of this layout.</summary>
    BadId,
    /// <summary>A time, key or value does not fit, or a limit is passed.</summary>
    OutOfRange,
    /// <summary>Too few values, or no host code, left.</summary>
    Exhausted,
    /// <summary>There is no such pool, claim or store.</summary>
    NotFound,
    /// <summary>The name is taken.</summary>
    Exists,
    /// <summary>Doing it could issue something twice.</summary>
    Refused,
    /// <summary>A state file, store or dump is not what idmint wrote.</summary>
    Damaged,
    /// <summary>It was written by a later release.</summary>
    TooNew,
    /// <summary>The store is busy or out of reach. Any call but a release may be tried again.</summary>
    Unavailable,
    /// <summary>The operating system or the store refused.</summary>
    System,
    /// <summary>The library ran out of memory.</summary>
    NoMemory,
    /// <summary>The text is not a code of the format.</summary>
    BadCode,
}

/// <summary>A failure that the library reported, with its message.</summary>
public sealed class IdmintException(IdmintStatus status, string message, Exception? cause = null)
    : Exception(message, cause)
{
    /// <summary>The kind of failure.</summary>
    public IdmintStatus Status { get; } = status;
}
