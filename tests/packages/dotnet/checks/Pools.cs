using System.Text;

static class Pools
{
    public static void APoolFollowsItsPermutation()
    {
        var key = Permutation.NewKey();
        using var store = new PoolStore(NewPath());
        store.CreatePool("p", -50, 49, key: key);
        using var pool = store.OpenPool("p");
        using var order = new Permutation(key, -50, 49);
        var values = pool.DrawMany(100);
        Same(values, order.ValuesAt(Integers(0, 100)));
        Same(Integers(0, 100), order.IndicesOf(values));
        Equal((values[7], 7L), (order.ValueAt(7), order.IndexOf(values[7])));
        var run = new long[3];
        order.Fill(97, run);
        Same(values[97..], run);
        Fails(IdmintStatus.OutOfRange, () => order.ValueAt(100));
        Fails(IdmintStatus.OutOfRange, () => order.ValuesAt([-1]));
        Throws<ArgumentException>(() => store.CreatePool("q", 1, 5, key: new byte[15]));
        Throws<ArgumentException>(() => _ = new Permutation([], 1, 5));
        Equal(false, key.SequenceEqual(Permutation.NewKey()));
    }

    public static async Task Upkeep()
    {
        using var store = new PoolStore(NewPath());
        store.CreatePool("b", 1, 10);
        store.CreatePool("a", 1, 10);
        Same(["a", "b"], store.ListPools());
        Equal(new UpgradeReport(false, false), store.Upgrade(dryRun: true));
        using var pool = store.OpenPool("a", largestBlock: 1);
        var low = new TaskCompletionSource<long>();
        pool.Low += (_, level) => low.SetResult(level.Left);
        pool.Extend(25, min: 21);
        pool.Configure(warnBelow: 18, growTo: 29);
        Equal(new ExcludeReport(1, 0, 2, 0, 1), pool.Exclude([21, 21, 98, 99]));
        var drawn = pool.DrawMany(2);
        Equal(16, await low.Task);
        pool.Release(drawn[0]);

        var details = pool.GetDetails();
        Equal(new PoolStatus(15, 1, 1, 13, 1), details.Status);
        Equal((1, 2, 4, 18, 29), (details.Released, details.Outside, details.Room, details.WarnBelow, details.GrowTo));
        Equal((true, false), (details.IsLow, details.IsRetired));
        Same([new ValueRange(1, 10), new ValueRange(21, 25)], details.Ranges);
        Equal(new ValueLocation(ValueState.Used, true, 1, new ValueRange(1, 10)), pool.Locate(drawn[1]));
        Equal(new ValueLocation(ValueState.Outside, false, null, null), pool.Locate(0));
        Same([ValueState.Released, ValueState.Excluded, ValueState.Fresh],
            new[] { drawn[0], 21, 22 }.Select(value => pool.Locate(value).State));
        Fails(IdmintStatus.Invalid, () => store.OpenPool(null!));
        Throws<OverflowException>(() => pool.Configure(-1, null));
    }

    public static void ANewPoolIsLowAtATenthAndSettingsThatAreNotGivenStay()
    {
        using var store = new PoolStore(NewPath());
        store.CreatePool("p", 1, 100, growTo: 200);
        store.CreateCodePool("quiet", "##", warnBelow: 0);
        using Pool pool = store.OpenPool("p"), quiet = store.OpenPool("quiet");
        Equal((20, 0), (pool.GetDetails().WarnBelow, quiet.GetDetails().WarnBelow));
        pool.Configure(warnBelow: 3);
        Equal((3, 200), Settings());
        pool.Configure(growTo: 300);
        Equal((3, 300), Settings());
        Fails(IdmintStatus.Invalid, () => pool.Configure(growTo: 400, neverGrows: true));
        pool.Configure(neverGrows: true);
        Equal((3, null), Settings());
        pool.Configure(warnBelow: 0);
        Equal((0, null), Settings());

        (long, long?) Settings() => (pool.GetDetails().WarnBelow, pool.GetDetails().GrowTo);
    }

    public static void EachSetbackIsToldOnce()
    {
        var original = NewPath();
        using (var store = new PoolStore(original))
            store.CreatePool("p", 1, 1000);
        var (usual, heard) = (Console.Error, new StringWriter());
        Console.SetError(heard);
        InACopy(pool => pool.Draw());
        Console.SetError(usual);
        Pool.OnSetback = message =>
        {
            heard.WriteLine(message);
            throw new InvalidOperationException("this must lose no value");
        };
        InACopy(pool => Equal(3, pool.DrawManyAsync(3).AsTask().Result.Length));
        InACopy(pool => pool.Export(Stream.Null, 2));
        InACopy(pool => Fails(IdmintStatus.Exhausted, () => pool.DrawMany(5000)));
        Pool.OnSetback = null;

        void InACopy(Action<Pool> call)
        {
            var copy = NewPath();
            File.Copy(original, copy);
            using var store = new PoolStore(copy);
            using var pool = store.OpenPool("p");
            call(pool);
            pool.DrawMany(5);
            Equal(2, heard.ToString().Split("pool 'p' was set back").Length);
            heard.GetStringBuilder().Clear();
            var before = pool.GetDetails().Setbacks;
            pool.DeclareSetback();
            var details = pool.GetDetails();
            Equal((before + 1, SetbackCause.Declared), (details.Setbacks, details.SetbackCause));
            Equal(true, (DateTimeOffset.UtcNow - details.SetbackTime!.Value).Duration() < TimeSpan.FromHours(1));
        }
    }

    public static void DumpAndRestore()
    {
        using PoolStore store = new(NewPath()), other = new(NewPath());
        using var pool = store.NewPool(100, largestBlock: 1);
        var drawn = pool.DrawMany(40);
        Throws<ArgumentException>(() => store.DumpPool(pool.Name, new MemoryStream([], writable: false), retire: true));
        Equal(false, pool.GetDetails().IsRetired);
        var dump = new MemoryStream();
        store.DumpPool(pool.Name, new BufferedStream(dump, 1 << 20), retire: true);
        Equal(true, pool.GetDetails().IsRetired);
        Fails(IdmintStatus.Damaged, () => other.RestorePool(new MemoryStream(dump.ToArray()[..50])));
        Equal(new RestoreReport(pool.Name, true), other.RestorePool(new MemoryStream(dump.ToArray())));
        using var copy = other.OpenPool(pool.Name);
        Same(Integers(1, 100), drawn.Concat(copy.DrawMany(60)).Order());
        dump.Dispose();
        Throws<ObjectDisposedException>(() => other.RestorePool(dump));
    }

    public static void Export()
    {
        using var store = new PoolStore(NewPath());
        using var pool = store.NewPool(1_000_000);
        var text = new MemoryStream();
        pool.Export(text, 3, firstRow: 7);
        Same(["RowID", "7", "8", "9"], Written().TrimEnd().Split('\n').Select(row => row.Split(',')[0]));
        pool.Export(text, 3, ExportFormat.SqlServer, table: "numbers");
        Equal(true, Written().Contains("[numbers]"));
        pool.Export(text, 0, ExportFormat.MySql, defaultFor: "a.b", takeOver: true);
        Equal(true, Written().Contains("NEW.`b`") && Written().Contains("IF 1 = 0"));
        Fails(IdmintStatus.Invalid, () => pool.Export(text, 0, ExportFormat.Spreadsheet, topUp: true));
        Fails(IdmintStatus.Invalid, () => pool.Export(text, 3, (ExportFormat)99));
        // The stream's own exception comes out, and the values that it never got go back.
        Throws<NotSupportedException>(() => pool.Export(new MemoryStream(new byte[100]), 900_000));
        Equal(true, pool.GetStatus().Remaining > 500_000);

        string Written() => Encoding.UTF8.GetString(text.ToArray());
    }

    public static void BlocksAreGivenBackOrDropped()
    {
        using var store = new PoolStore(NewPath());
        using var pool = store.NewPool(1_000_000);
        Scenarios.DrawUntilHolding(store, pool);
        var own = pool.GetStatus().Remaining;
        pool.GiveBack();
        Equal(own, store.Remaining(pool.Name));

        Scenarios.DrawUntilHolding(store, pool);
        var left = store.Remaining(pool.Name);
        MemorySnapshot.AfterRestore();
        pool.GiveBack();
        Equal(left, store.Remaining(pool.Name));
    }

    public static void APoolOutlivesItsStore()
    {
        var location = NewPath();
        var store = new PoolStore(location);
        var pool = store.NewPool(1_000_000);
        store.Dispose();
        Throws<ObjectDisposedException>(() => store.ListPools());
        Throws<ObjectDisposedException>(() => store.OpenPool(pool.Name));
        Equal(3000, Enumerable.Range(0, 1000).SelectMany(_ => pool.DrawMany(3)).Distinct().Count());
        pool.Dispose();
        Throws<ObjectDisposedException>(() => pool.Draw());
        using var again = new PoolStore(location);
        Equal(997_000, again.Remaining(pool.Name));
    }

    public static void TextAndNumbersCrossWhole()
    {
        var location = $"{NewPath()}'+&😀";
        using var store = new PoolStore(location);
        foreach (var name in new[] { "p\0q", "p\",\"format\":\"#", "p\ud800" })
            Fails(IdmintStatus.Invalid, () => store.CreatePool(name, 1, 5));
        store.CreatePool("p", long.MinValue, long.MinValue, growTo: long.MaxValue);
        using var pool = store.OpenPool("p");
        var details = pool.GetDetails();
        Equal((long.MinValue, long.MaxValue), (details.Ranges[0].Min, details.GrowTo));
        Equal((true, 1), (File.Exists(location), store.ListPools().Count));
    }

    public static void DisposingWhileOthersDrawIsSafe()
    {
        var location = NewPath();
        for (var round = 0; round < 10; round++)
        {
            var (store, generator) = (new PoolStore(location), new IdGenerator());
            var pool = store.NewPool(1_000_000_000);
            long drawn = 0;
            Action[] uses =
            [
                () => Interlocked.Add(ref drawn, Math.Sign(pool.Draw())),
                () => Interlocked.Add(ref drawn, Math.Sign(pool.DrawAsync().AsTask().GetAwaiter().GetResult())),
                () => generator.New(),
            ];
            var threads = uses.Select(use => new Thread(() => Throws<ObjectDisposedException>(() =>
            {
                while (true)
                    use();
            }))).ToList();
            threads.ForEach(thread => thread.Start());
            SpinWait.SpinUntil(() => Interlocked.Read(ref drawn) > round * 50);
            store.Dispose();
            pool.Dispose();
            generator.Dispose();
            threads.ForEach(thread => thread.Join());
            using var again = new PoolStore(location);
            Equal(1_000_000_000 - drawn, again.Remaining(pool.Name));
        }
    }
}
