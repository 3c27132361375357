/// <summary>Scopes and dates. What pools do with them is in tests/behaviours.</summary>
static class Scopes
{
    public static async Task EachScopeHasTheWholeRange()
    {
        using var store = new PoolStore(":memory:");
        store.CreatePool("s", 1, 10, warnBelow: 3, scoped: true);
        using var pool = store.OpenPool("s");
        var low = new TaskCompletionSource<PoolLowEventArgs>();
        pool.Low += (_, level) => low.SetResult(level);
        const string scope = "ü'\"";
        long[] values = [pool.Draw(scope), await pool.DrawAsync(scope), .. pool.DrawMany(4, scope)];
        Same(Integers(1, 10), values.Concat(await pool.DrawManyAsync(4, scope)).Order());
        Equal((0, scope), ((await low.Task).Left, (await low.Task).Scope));
        Fails(IdmintStatus.Exhausted, () => pool.Draw(scope));
        Fails(IdmintStatus.Invalid, () => pool.Draw());
        Fails(IdmintStatus.Invalid, () => pool.Draw("a\0"));
        pool.Release([4], scope);
        Equal(2, pool.Exclude([4, 5], scope: "a").Added);
        Equal((ValueState.Released, 8), (pool.Locate(4, scope).State, pool.GetStatus("a").Remaining));
        Same([new ScopeStatus(scope, null, 1, true)], pool.ListScopes(lowOnly: true));
        Same(pool.ListScopes(lowOnly: true), pool.GetDetails().LowScopes);
        pool.DropScope(scope);
        Equal((true, 1), (pool.GetDetails().IsScoped, pool.GetDetails().Scopes));
    }

    public static async Task ACodePrintsTheDayThatWasGiven()
    {
        using var store = new PoolStore(":memory:");
        store.CreateCodePool("d", "{yyyy}{mm}{dd}-#");
        using var pool = store.OpenPool("d");
        var day = new DateOnly(2999, 12, 31);
        string[] codes = [pool.DrawCode(date: day), await pool.DrawCodeAsync(date: day), .. pool.DrawCodes(4, date: day)];
        Same(Integers(0, 10).Select(i => $"29991231-{i}"), codes.Concat(await pool.DrawCodesAsync(4, date: day)).Order());
        Equal(day, pool.ListScopes().Single().Date);
        var before = DateOnly.FromDateTime(DateTime.UtcNow);
        codes = [pool.DrawCode(), await pool.DrawCodeAsync(), .. pool.DrawCodes(1), .. await pool.DrawCodesAsync(1)];
        var after = DateOnly.FromDateTime(DateTime.UtcNow);
        Equal(true, codes.Select(pool.Format!.ReadDate).All(date => before <= date && date <= after));
    }

    public static void AFormatWritesAndReadsADate()
    {
        using var format = new CodeFormat("ORD-{yy}{mm}-###");
        Equal("ORD-2603-007", format.Write(7, new DateOnly(2026, 3, 9)));
        Equal(new DateOnly(2026, 3, 1), format.ReadDate("ord 2603 007"));
        Equal(null, new CodeFormat("###").ReadDate("007"));
        Fails(IdmintStatus.Invalid, () => format.Write(7));
        Fails(IdmintStatus.BadCode, () => format.ReadDate("ORD-2613-007"));
    }
}
