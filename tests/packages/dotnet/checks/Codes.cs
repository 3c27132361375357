using System.Text.RegularExpressions;

static class Codes
{
    static readonly string[] Unreadable = ["bad_code", "secret", "padded", "misfit", "lost"];

    public static void TheVectors()
    {
        var rows = File.ReadLines(Path.Join(AppContext.BaseDirectory, "vectors.tsv")).Skip(1)
            .Select(line => line.Split('\t')).ToArray();
        Equal(10, rows.DistinctBy(row => row[0]).Count());
        using var store = new PoolStore(NewPath());
        foreach (var row in rows)
        {
            var number = row[3] == "-" ? 0 : long.Parse(row[3]);
            CheckVector(row[0], row[1], row[2], number, row[4], row[5]);
            if (row[0] == "read" || Unreadable.Contains(row[0]))
                CheckInAPool(store, row[0], row[1], number, row[4], row[5]);
        }
    }

    static void CheckInAPool(PoolStore store, string kind, string pattern, long number, string text, string result)
    {
        void Refused(string part, Action call)
        {
            var message = Fails(IdmintStatus.BadCode, call);
            var quoted = kind == "secret" && Regex.IsMatch(message, "J4CH|BKDT|DP5|7391");
            Equal((message, true, false), (message, message.Contains(part), quoted));
        }

        var name = $"p{Guid.NewGuid():N}";
        store.CreateCodePool(name, pattern, min: number, max: number);
        using var pool = store.OpenPool(name);
        if (kind != "read")
        {
            var part = kind is "bad_code" or "secret" ? result : "";
            Refused(part, () => pool.ExcludeCodes([text]));
            Refused(part, () => pool.ReleaseCodes([text]));
            Refused(part, () => pool.LocateCode(text));
        }
        if (kind == "lost")
            Refused(result, () => pool.ExcludeCodes([text], skipMisfits: true));
        if (kind == "misfit")
            Equal((text, 1), (text, pool.ExcludeCodes([text], skipMisfits: true).Misfits));
        if (kind is "read" or "padded")
        {
            var exclusion = pool.PreviewExcludeCodes([text], skipMisfits: kind == "padded");
            Equal((text, 1), (text, exclusion.Added));
        }
        if (kind == "read")
        {
            pool.Draw();
            pool.ReleaseCodes([text]);
            Equal(number, pool.Draw());
        }
    }

    static void CheckVector(string kind, string pattern, string key, long number, string text, string result)
    {
        void Refused(IdmintStatus status, Action call) =>
            Equal((pattern, text, true), (pattern, text, Fails(status, call).Contains(result)));

        if (kind == "bad_format")
        {
            Refused(IdmintStatus.Invalid, () => _ = new CodeFormat(pattern));
            return;
        }
        using var format = new CodeFormat(pattern);
        Hider NewHider() => new(pattern, key == "-" ? Permutation.NewKey() : Convert.FromHexString(key));
        switch (kind)
        {
            case "write":
                Equal((text, number), (format.Write(number), format.Read(text)));
                break;
            case "range":
                Fails(IdmintStatus.OutOfRange, () => format.Write(number));
                Fails(IdmintStatus.OutOfRange, () => NewHider().Hide(number));
                break;
            case "read":
                Equal((number, result), (format.Read(text), format.Normalize(text)));
                Equal((true, number), (format.TryRead(text, out var read), read));
                Equal((true, result), (format.TryNormalize(text, out var normal), normal));
                break;
            case "padded" or "misfit" or "lost":
                Fails(IdmintStatus.BadCode, () => format.Read(text));
                break;
            case "bad_code" or "secret":
                Refused(IdmintStatus.BadCode, () => format.Read(text));
                Refused(IdmintStatus.BadCode, () => format.Normalize(text));
                Equal((false, 0L, false), (format.TryRead(text, out var none), none, format.TryNormalize(text, out _)));
                break;
            default:
                Equal(("hide", text, number), (kind, NewHider().Hide(number), NewHider().Reveal(text)));
                Equal((true, number), (NewHider().TryReveal(text, out var revealed), revealed));
                break;
        }
    }

    public static void FormatsAndHidersRefuseBadInput()
    {
        using var format = new CodeFormat("A-##??,chars=xyz");
        Equal(("xyz", 6, 100L, 9.0), (format.Alphabet, format.Length, format.Capacity, format.Variants));
        Fails(IdmintStatus.BadCode, () => format.Read("a07xy\0"));
        Fails(IdmintStatus.Invalid, () => _ = new CodeFormat("##\0#"));
        Throws<ArgumentNullException>(() => _ = new CodeFormat(null!));

        var key = Permutation.NewKey();
        using Hider customers = new("cus_********", key), orders = new("ord_********", key);
        Fails(IdmintStatus.BadCode, () => customers.Reveal(orders.Hide(42)));
        Equal((false, false), (customers.TryReveal(orders.Hide(42), out _), customers.TryReveal(null, out _)));
        Fails(IdmintStatus.Invalid, () => _ = new Hider("**??", key));
        Throws<ArgumentException>(() => _ = new Hider("****", new byte[15]));
        orders.Dispose();
        Throws<ObjectDisposedException>(() => orders.Hide(1));
    }

    public static async Task APoolIssuesEachCodeOnce()
    {
        var key = Permutation.NewKey();
        using var store = new PoolStore(NewPath());
        store.CreateCodePool("p", "INV-###", min: 100, key: key);
        using var pool = store.OpenPool("p");
        pool.Format!.Dispose();
        string[] codes =
            [pool.DrawCode(), await pool.DrawCodeAsync(), .. pool.DrawCodes(8), .. await pool.DrawCodesAsync(890)];
        using var order = new Permutation(key, 100, 999);
        Same(order.ValuesAt(Integers(0, 900)).Select(number => $"INV-{number}"), codes);
        store.CreateCodePool("p", "INV-###", min: 100, ifNotExists: true);
        Fails(IdmintStatus.Exhausted, () => pool.DrawCode());
        Fails(IdmintStatus.Exists, () => store.CreatePool("p", 100, 999, ifNotExists: true));
        Fails(IdmintStatus.OutOfRange, () => store.CreateCodePool("q", "###", max: 1000));
        Throws<ArgumentException>(() => store.CreateCodePool("q", "###", key: []));
    }

    public static void APoolOfNumbersGivesNoCodeAndLosesNothing()
    {
        using var store = new PoolStore(NewPath());
        using var pool = store.NewPool(9);
        store.CreatePool(pool.Name, 1, 9, ifNotExists: true);
        Fails(IdmintStatus.Invalid, () => pool.DrawCode());
        Fails(IdmintStatus.Invalid, () => pool.DrawCodes(2));
        Fails(IdmintStatus.Invalid, () => pool.DrawCodeAsync().AsTask().GetAwaiter().GetResult());
        Fails(IdmintStatus.Invalid, () => pool.ExcludeCodes(["1"], skipMisfits: true));
        var details = pool.GetDetails();
        Equal((0, null, null, null), (details.Status.Used, details.Format, details.GuessChance, pool.Format));
    }

    public static void OldCodesAreExcludedAsText()
    {
        using var store = new PoolStore(NewPath());
        store.CreateCodePool("p", "V-###-??,check");
        using var pool = store.OpenPool("p");
        var old = Integers(0, 600).Select(pool.Format!.Write).ToArray();
        string[] typed = [.. old.Select(code => code.ToLowerInvariant().Replace('-', ' ')), "SUMMER2019", ""];
        Equal(true, Fails(IdmintStatus.BadCode, () => pool.ExcludeCodes(typed)).StartsWith("item 601: "));
        Throws<ArgumentNullException>(() => pool.ExcludeCodes([old[0], null!]));
        Equal(2, pool.ExcludeCodes([null!, "\ud800"], skipMisfits: true).Misfits);
        Equal(0, pool.GetStatus().Excluded);
        var exclusion = pool.ExcludeCodes(typed, skipMisfits: true);
        var details = pool.GetDetails();
        Equal((600L, 2L, "V-###-??,check"), (exclusion.Added, exclusion.Misfits, details.Format));
        Equal(true, Math.Abs(details.GuessChance!.Value - 0.6 / 27 / 27) < 1e-12);
        var rest = pool.DrawCodes(400);
        Same(Integers(0, 1000), old.Concat(rest).Select(pool.Format.Read).Order());

        pool.ReleaseCodes([rest[0]]);
        Equal(ValueState.Released, pool.LocateCode(rest[0]).State);
        Equal(rest[0][..5], pool.DrawCode()[..5]);
    }

    public static void CodesFromAnIntegerColumnAreNeverPassedOver()
    {
        using var store = new PoolStore(NewPath());
        store.CreateCodePool("p", "#######,check=luhn");
        using var pool = store.OpenPool("p");
        var code = pool.Format!.Write(4711);
        var stored = long.Parse(code);
        Action[] calls =
        [
            () => pool.Exclude([stored]),
            () => pool.PreviewExclude([stored]),
            () => pool.Release(stored),
            () => pool.Locate(stored),
        ];
        foreach (var call in calls)
            Equal(true, Fails(IdmintStatus.Invalid, call).Contains("issues codes"));
        Fails(IdmintStatus.BadCode, () => pool.ExcludeCodes([$"{stored}"]));
        Equal(0, pool.ExcludeCodes([$"{stored}"], skipMisfits: true).Misfits);
        Equal(ValueState.Excluded, pool.LocateCode(code).State);
        Equal(1, pool.ExcludeCodes([$"{stored}.0"], skipMisfits: true).Known);
    }
}
