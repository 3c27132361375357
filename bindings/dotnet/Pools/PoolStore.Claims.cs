namespace Idmint;

/// <summary>A host code, and who holds it.</summary>
/// <param name="HostCode">The code.</param>
/// <param name="Hostname">Of the holder, when it last claimed.</param>
/// <param name="From">The code is the holder's for IDs from this time on.</param>
/// <param name="Until">And before this time; null if the claim is for good.</param>
/// <param name="IsExpired">By this machine's clock.</param>
/// <param name="IsOwn">Whether the caller's state directory holds it.</param>
public sealed record HostClaim(
    string HostCode, string Hostname, DateTimeOffset From, DateTimeOffset? Until, bool IsExpired, bool IsOwn)
{
    internal static HostClaim Of(Reply claim) => new(
        claim["host"].Text, claim["hostname"].Text, claim["from"].Time, claim["until"].IfAny?.Time,
        claim["expired"].Flag, claim["own"].Flag);
}

public sealed partial class PoolStore
{
    /// <summary>Claims a host code for a state directory, or renews its claim. Generators follow at once.</summary>
    /// <param name="layout">One claim serves all layouts with the same alphabet and host width.</param>
    /// <param name="stateDirectory">By default that of a generator.</param>
    /// <param name="duration">By default the claim is for good.</param>
    public HostClaim ClaimHost(string? layout = null, string? stateDirectory = null, TimeSpan? duration = null)
    {
        if (duration is { } given)
            ArgumentOutOfRangeException.ThrowIfLessThanOrEqual(given, TimeSpan.Zero, nameof(duration));
        Member length = ("duration_ms", duration == null ? null : Milliseconds(duration.Value));
        return HostClaim.Of(CallAs("hosts.claim", layout, stateDirectory, length));
    }

    /// <summary>Stops the generators that use the claim, and frees its code.</summary>
    public void ReleaseHost(string? layout = null, string? stateDirectory = null) =>
        CallAs("hosts.release", layout, stateDirectory);

    /// <summary>Ends a claim within a day. The holder is not told: you give your word that it is gone.</summary>
    public HostClaim RevokeHost(string hostCode, string? layout = null, string? stateDirectory = null) =>
        HostClaim.Of(CallAs("hosts.revoke", layout, stateDirectory, ("host_code", Required(hostCode))));

    /// <summary>The latest claim of each code that was ever claimed, in order.</summary>
    public IReadOnlyList<HostClaim> ListHosts(string? layout = null, string? stateDirectory = null) =>
        CallAs("hosts.list", layout, stateDirectory)["claims"].Items(HostClaim.Of);

    Reply CallAs(string operation, string? layout, string? stateDirectory, params Member[] members) =>
        handle.Call(operation, [("layout", layout), ("state_directory", stateDirectory), .. members]);
}
