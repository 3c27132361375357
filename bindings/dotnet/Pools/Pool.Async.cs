namespace Idmint;

public sealed partial class Pool
{
    readonly Worker worker = new();

    /// <summary>One value: at once if one is ready, or else without blocking a thread of the thread pool.</summary>
    /// <param name="cancellationToken">Ends the wait at once. A value that is on its way becomes a gap.</param>
    public ValueTask<long> DrawAsync(CancellationToken cancellationToken = default) =>
        cancellationToken.IsCancellationRequested ? ValueTask.FromCanceled<long>(cancellationToken)
        : idmint_try_draw(Open, out var value) ? new(value)
        : new(InTurn((ticket, _) => DrawWaiting(ticket), cancellationToken));

    /// <summary>All <c>count</c> values or none, without blocking a thread of the thread pool.</summary>
    /// <param name="count">How many.</param>
    /// <param name="cancellationToken">Ends the wait at once. Values that are on their way go back to the pool.</param>
    public ValueTask<long[]> DrawManyAsync(int count, CancellationToken cancellationToken = default)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(count);
        ObjectDisposedException.ThrowIf(disposed, this);
        return new(InTurn((ticket, isWanted) =>
        {
            var values = new long[count];
            Open.Draw(values, ticket, isWanted);
            return values;
        }, cancellationToken));
    }

    /// <summary>As <see cref="Dispose"/>, without blocking.</summary>
    public ValueTask DisposeAsync()
    {
        disposed = true;
        var done = new TaskCompletionSource(TaskCreationOptions.RunContinuationsAsynchronously);
        worker.Post(() =>
        {
            Dispose();
            done.SetResult();
        });
        return new(done.Task);
    }

    /// <summary>The draw may ask whether it is still wanted, and after that cannot be cancelled.</summary>
    Task<T> InTurn<T>(Func<ulong, Func<bool>, T> draw, CancellationToken token)
    {
        // Taken now, so that the draw shares any outage that it waits through.
        var ticket = idmint_ticket();
        var outcome = new TaskCompletionSource<T>(TaskCreationOptions.RunContinuationsAsynchronously);
        var cancelling = token.UnsafeRegister(_ => outcome.TrySetCanceled(token), null);
        worker.Post(() =>
        {
            try
            {
                if (!outcome.Task.IsCanceled)
                    outcome.TrySetResult(draw(ticket, IsWanted));
            }
            catch (Exception error)
            {
                outcome.TrySetException(error);
            }
            cancelling.Dispose();
        });
        return outcome.Task;

        bool IsWanted()
        {
            cancelling.Dispose();
            return !outcome.Task.IsCanceled;
        }
    }
}
