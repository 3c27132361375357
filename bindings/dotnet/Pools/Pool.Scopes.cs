namespace Idmint;

public sealed partial class Pool
{
    /// <summary>One value of a scope. It always waits for the store.</summary>
    public long Draw(string? scope, DateOnly? date = null) => DrawMany(1, scope, date)[0];

    /// <summary>All <c>count</c> values of a scope, or none.</summary>
    public long[] DrawMany(int count, string? scope, DateOnly? date = null) =>
        Open.Call("pool.draw", DrawOf(count, false, scope, date))["values"].Items(value => value.Number);

    /// <summary>One code of a scope or a date. The date is by default today in UTC.</summary>
    public string DrawCode(string? scope = null, DateOnly? date = null) => DrawCodes(1, scope, date)[0];

    /// <summary>All <c>count</c> codes of a scope or a date, or none.</summary>
    public string[] DrawCodes(int count, string? scope = null, DateOnly? date = null) =>
        Open.Call("pool.draw", DrawOf(count, true, scope, date))["values"].Items(code => code.Text);

    /// <summary>One value of a scope, as <see cref="DrawManyAsync(int, CancellationToken)"/> draws.</summary>
    public async ValueTask<long> DrawAsync(
        string? scope, DateOnly? date = null, CancellationToken cancellationToken = default) =>
        (await DrawManyAsync(1, scope, date, cancellationToken).ConfigureAwait(false))[0];

    /// <summary>All <c>count</c> values of a scope or none, without blocking a thread of the thread pool.</summary>
    public ValueTask<long[]> DrawManyAsync(
        int count, string? scope, DateOnly? date = null, CancellationToken cancellationToken = default) =>
        InTurn(DrawOf(count, false, scope, date), value => value.Number, cancellationToken);

    /// <summary>One code of a scope or a date, without blocking a thread of the thread pool.</summary>
    public async ValueTask<string> DrawCodeAsync(
        string? scope = null, DateOnly? date = null, CancellationToken cancellationToken = default) =>
        hasScopes || scope != null || date != null
            ? (await DrawCodesAsync(1, scope, date, cancellationToken).ConfigureAwait(false))[0]
            : Codes.Write(await DrawAsync(cancellationToken).ConfigureAwait(false));

    /// <summary>All <c>count</c> codes of a scope or a date, or none, without blocking.</summary>
    public ValueTask<string[]> DrawCodesAsync(
        int count, string? scope = null, DateOnly? date = null, CancellationToken cancellationToken = default) =>
        InTurn(DrawOf(count, true, scope, date), code => code.Text, cancellationToken);

    /// <summary>Each scope that was used, once for each of its periods.</summary>
    public IReadOnlyList<ScopeStatus> ListScopes(bool lowOnly = false) =>
        Open.Call("scope.list", [("low_only", lowOnly)])["scopes"].Items(ScopeStatus.Of);

    /// <summary>A scope that is used again goes on where it was. After <c>forget</c>, its values may repeat.</summary>
    public void DropScope(string? scope, DateOnly? date = null, bool forget = false) =>
        Open.Call("scope.drop", [("scope", scope), ("date", date), ("forget", forget)]);

    static Member[] DrawOf(int count, bool codes, string? scope, DateOnly? date)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(count);
        return [("count", count), ("codes", codes), ("scope", scope), ("date", date)];
    }

    ValueTask<T[]> InTurn<T>(Member[] draw, Func<Reply, T> read, CancellationToken token)
    {
        ObjectDisposedException.ThrowIf(disposed, this);
        return new(InTurn(
            (ticket, isWanted) =>
                Open.Call("pool.draw", draw, exchange: new() { Ticket = ticket }, isWanted: isWanted)["values"].Items(read),
            token));
    }
}
