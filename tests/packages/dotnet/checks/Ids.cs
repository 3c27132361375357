static class Ids
{
    const string Known = "D657BHF6ZI6EZ3A2";
    static readonly DateTimeOffset Made = new DateTimeOffset(2012, 5, 21, 15, 24, 8, 821, 278, TimeSpan.Zero);

    public static void AClockAndAStoreForTests()
    {
        var time = new DateTimeOffset(2012, 5, 21, 15, 24, 8, TimeSpan.Zero);
        IdGenerator.Shared.SetClock(time);
        var early = Id.New();
        using PoolStore dated = new(":memory:");
        dated.CreateCodePool("c", "{yyyy}-#");
        Equal("2012-", dated.OpenPool("c").DrawCode()[..5]);
        IdGenerator.Shared.SetClock(null);
        Equal((time, true), (early.Time, early < Id.New()));
        Equal(early, Id.Parse(early.Format().ToLowerInvariant()));
        Throws<FormatException>(() => Id.Parse("junk"));
        using PoolStore store = new(":memory:"), other = new(":memory:");
        using var pool = store.NewPool(1);
        Equal((1L, 0), (pool.Draw(), other.ListPools().Count));
    }

    public static void OtherForms()
    {
        using var layout = new IdLayout();
        Equal(Known, layout.Compose(layout.Parse(Known)));
        Equal((true, Made), (layout.TryParse("d657-bhf6-zi6e-z3a2", out var fields), fields.Time));
        Equal((false, false), (layout.TryParse("D657", out _), layout.TryParse(null, out _)));
        Equal(true, layout.ToWords(Known).StartsWith("Delta six five seven - Bravo", StringComparison.Ordinal));
        Equal((true, 8), (layout.FitsGuid, layout.ToGuid(Known).ToByteArray(bigEndian: true)[6] >> 4));
        Equal(Known, layout.FromGuid(layout.ToGuid(Known)));
        Fails(IdmintStatus.BadId, () => layout.FromGuid(Guid.NewGuid()));
        using var wide = new IdLayout("time=12,host=8,random=12");
        Equal(false, wide.FitsGuid);
        Throws<ArgumentNullException>(() => layout.Parse(null!));
        Throws<ArgumentNullException>(() => layout.ToWords(null!));
        Fails(IdmintStatus.BadId, () => layout.Parse($"{Known}\0"));
        Fails(IdmintStatus.BadId, () => layout.ToWords($"{Known}\0"));
        Fails(IdmintStatus.Invalid, () => layout.Format(Known, "-\0"));
        Equal(new IdFields(Made, 230, 4250, 0), layout.Parse(Known));
    }

    public static void OneListMayHoldBothLengths()
    {
        using var shortIds = new IdGenerator("16");
        var layout = IdGenerator.Shared.Layout;
        var ids = Enumerable.Range(0, 100).Select(i => (i % 2 == 0 ? IdGenerator.Shared : shortIds).New()).ToArray();
        Equal((24, 16), (ids[0].Length, ids[1].Length));
        Same(ids.Order(StringComparer.Ordinal), ids);
        foreach (var id in ids)
        {
            var fields = layout.Parse(id);
            var (time, _, _, _) = fields;
            Equal(id.Length == 24, fields.Tail.HasValue);
            Equal((id, id, id), (layout.Compose(fields), layout.FromGuid(layout.ToGuid(id)), layout.Format(id, "")));
            var (low, high) = layout.Bounds(time, time.AddMicroseconds(1));
            Equal(true, string.CompareOrdinal(low, id) <= 0 && string.CompareOrdinal(id, high) < 0);
        }
        Equal(layout.Parse(ids[1]), shortIds.Layout.Parse(ids[1]));
        foreach (var id in ids[..2])
            Equal(true, layout.Candidates(id[..^1], most: 1000).Contains(id));
    }

    public static void Searching()
    {
        using var layout = new IdLayout();
        Equal(layout.Bounds(Made, Made.AddDays(1)).Low, layout.Floor(Made.ToOffset(TimeSpan.FromHours(9))));
        Equal(new IdFields(Made, 0, 42, 0) { Tail = 0 }, layout.Parse(layout.Backfill(Made, 42)));
        Fails(IdmintStatus.OutOfRange, () => layout.Backfill(Made, long.MaxValue));
        Fails(IdmintStatus.OutOfRange, () => layout.Backfill(DateTimeOffset.MinValue, 1));
        Throws<ArgumentOutOfRangeException>(() => layout.Backfill(Made, -1));
        Fails(IdmintStatus.OutOfRange, () => layout.Compose(new IdFields(DateTimeOffset.MinValue, 0, 0, 0)));
        Fails(IdmintStatus.OutOfRange, () => layout.Floor(DateTimeOffset.MaxValue));
        var pastTheEra = new DateTime(2100, 1, 1);
        Fails(IdmintStatus.OutOfRange, () => layout.Floor(pastTheEra));
        Fails(IdmintStatus.OutOfRange, () => layout.Bounds(pastTheEra, pastTheEra.AddYears(1)));
        Equal(true, layout.Candidates("D657BHF6Z16EZ3A2").Contains(Known));
        Equal((3, 0), (layout.Candidates(Known, most: 3).Length, layout.Candidates("D6").Length));
        Throws<ArgumentOutOfRangeException>(() => layout.Candidates(Known, most: 1001));
    }

    public static void GivenTimes()
    {
        using var generator = new IdGenerator(hostname: "web-1");
        string[] ids = [generator.NewAt(Made), .. generator.NewManyAt(Made, 50)];
        Equal(51, ids.Count(id => generator.Layout.Parse(id).Time == Made));
        Same(ids[1..].Distinct().Order(StringComparer.Ordinal), ids[1..]);
        Equal(generator.Layout.HostCode("web-1"), generator.GetState().HostCode);
        Equal(2000, Enumerable.Range(0, 2000).Select(_ => generator.NewAt(Made)).Distinct().Count());
        using var shortIds = new IdGenerator("16");
        Fails(IdmintStatus.OutOfRange, () => shortIds.NewManyAt(Made, 1_000_000));
    }

    public static void Options()
    {
        using var named = new IdGenerator("20", hostCode: "ABCD");
        Equal(("ABCD", 0), (named.New()[11..15], named.NewMany(0).Length));
        using var coarse = new IdGenerator(coarseClock: true);
        Equal(true, (DateTimeOffset.UtcNow - coarse.Layout.Parse(coarse.New()).Time).Duration().TotalMinutes < 1);
        Throws<ArgumentOutOfRangeException>(() => _ = new IdGenerator(largestLead: TimeSpan.FromTicks(-1)));
    }

    public static void StateAndReset()
    {
        const string Slow = "unit=s,time=7,host=2,random=1";
        var directory = NewPath();
        using var generator = new IdGenerator(Slow, stateDirectory: directory);
        generator.NewMany(100_000);
        var state = generator.GetState();
        Equal((StateScope.Named, true, false), (state.Scope, state.Lead.TotalMinutes > 10, state.Claimed));
        Equal(true, File.Exists(Path.Join(directory, state.MarkName)) && Directory.Exists(state.Directory));
        using var strict = new IdGenerator(Slow, stateDirectory: directory, largestLead: TimeSpan.FromMinutes(1));
        Fails(IdmintStatus.OutOfRange, () => strict.New());
        Equal(1, IdGenerator.ResetState(stateDirectory: directory));
        Equal(10, strict.New().Length);
    }

    public static void TheSharedGeneratorCannotBeDisposed()
    {
        var first = IdGenerator.Shared.New();
        IdGenerator.Shared.Dispose();
        IdGenerator.Shared.Layout.Dispose();
        Equal(true, string.CompareOrdinal(first, IdGenerator.Shared.Layout.Format(IdGenerator.Shared.New(), "")) < 0);
    }

    public static void Claims()
    {
        using var store = new PoolStore(NewPath());
        string here = NewPath(), there = NewPath();
        using var generator = new IdGenerator(stateDirectory: here);
        var claim = store.ClaimHost(stateDirectory: here, duration: TimeSpan.FromHours(1));
        Equal((true, false, 1), (claim.IsOwn, claim.IsExpired, (int)Math.Round(HoursUntil(claim.Until))));
        Equal(claim.HostCode, generator.New()[10..12]);
        Equal((true, claim.Until), (generator.GetState().Claimed, generator.GetState().ClaimedUntil));

        var other = store.ClaimHost(stateDirectory: there);
        Equal(null, other.Until);
        Same(new[] { claim, other with { IsOwn = false } }.OrderBy(each => each.HostCode, StringComparer.Ordinal),
            store.ListHosts(stateDirectory: here));
        Equal(24, Math.Round(HoursUntil(store.RevokeHost(other.HostCode).Until)));
        store.ReleaseHost(stateDirectory: here);
        Fails(IdmintStatus.Refused, () => generator.New());
        Throws<ArgumentOutOfRangeException>(() => store.ClaimHost(duration: TimeSpan.Zero));

        static double HoursUntil(DateTimeOffset? time) => (time!.Value - DateTimeOffset.UtcNow).TotalHours;
    }
}
