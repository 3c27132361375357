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
    internal static unsafe HostClaim Of(ClaimInfo* info) => new(
        Text(info->HostCode), Text(info->Hostname), info->From.Time, info->Ends ? info->Until.Time : null,
        info->Expired, info->Own);
}

public sealed unsafe partial class PoolStore
{
    /// <summary>Claims a host code for a state directory, or renews its claim. Generators follow at once.</summary>
    /// <param name="layout">One claim serves all layouts with the same alphabet and host width.</param>
    /// <param name="stateDirectory">By default that of a generator.</param>
    /// <param name="duration">By default the claim is for good.</param>
    public HostClaim ClaimHost(string? layout = null, string? stateDirectory = null, TimeSpan? duration = null)
    {
        // The library would take zero for a claim that never ends.
        if (duration is { } given)
            ArgumentOutOfRangeException.ThrowIfLessThanOrEqual(given, TimeSpan.Zero, nameof(duration));
        using Claimant claimant = new(layout, stateDirectory);
        var options = claimant.Options with { Duration = Milliseconds(duration ?? default) };
        var info = new ClaimInfo { Size = sizeof(ClaimInfo) };
        Error error;
        Check(idmint_host_claim(handle, &options, &info, &error), &error);
        return HostClaim.Of(&info);
    }

    /// <summary>Stops the generators that use the claim, and frees its code.</summary>
    public void ReleaseHost(string? layout = null, string? stateDirectory = null)
    {
        using Claimant claimant = new(layout, stateDirectory);
        var options = claimant.Options;
        Error error;
        Check(idmint_host_release(handle, &options, &error), &error);
    }

    /// <summary>Ends a claim within a day. The holder is not told: you give your word that it is gone.</summary>
    public HostClaim RevokeHost(string hostCode, string? layout = null, string? stateDirectory = null)
    {
        ArgumentNullException.ThrowIfNull(hostCode);
        using Claimant claimant = new(layout, stateDirectory);
        var options = claimant.Options;
        var info = new ClaimInfo { Size = sizeof(ClaimInfo) };
        Error error;
        Check(idmint_host_revoke(handle, &options, Whole(hostCode), &info, &error), &error);
        return HostClaim.Of(&info);
    }

    /// <summary>The latest claim of each code that was ever claimed, in order.</summary>
    public IReadOnlyList<HostClaim> ListHosts(string? layout = null, string? stateDirectory = null)
    {
        using Claimant claimant = new(layout, stateDirectory);
        var options = claimant.Options;
        List<HostClaim> claims = [];
        using var callbacks = new Callbacks(claims);
        Error error;
        callbacks.Check(idmint_host_list(handle, &options, &Callbacks.AddClaim, callbacks.Context, &error), &error);
        return claims;
    }

    readonly struct Claimant(string? layout, string? stateDirectory) : IDisposable
    {
        readonly Utf8String text = new(layout), place = new(stateDirectory);

        public ClaimOptions Options =>
            new() { Size = sizeof(ClaimOptions), Layout = text.Pointer, StateDirectory = place.Pointer };

        public void Dispose()
        {
            text.Dispose();
            place.Dispose();
        }
    }
}
