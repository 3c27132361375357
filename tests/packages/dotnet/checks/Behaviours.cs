/// <summary>Speaks the protocol of tests/behaviours/tool_library.c, through the package.</summary>
static class Behaviours
{
    public static Task Serve(string location) => Task.Factory.StartNew(() =>
    {
        // With one thread, the thread pool runs its work in order, which Watch relies on.
        Equal(true, ThreadPool.SetMinThreads(1, 1) && ThreadPool.SetMaxThreads(1, 1));
        using var store = new PoolStore(location, TimeSpan.FromMinutes(2));
        using var input = new StreamReader(Console.OpenStandardInput());
        while (input.ReadLine()?.Split('\t') is [var verb, var name, .. var words])
        {
            try
            {
                Console.WriteLine($"ok {Obey(store, verb, name, words)}");
            }
            catch (IdmintException error)
            {
                Console.WriteLine($"error {(int)error.Status} {error.Message}");
            }
        }
    }, TaskCreationOptions.LongRunning);

    static string Obey(PoolStore store, string verb, string name, string[] words)
    {
        string? TakeLast(string key)
        {
            var found = words.LastOrDefault(word => word.StartsWith(key, StringComparison.Ordinal));
            words = [.. words.Where(word => word != found)];
            return found?[key.Length..];
        }
        var (scope, scoped) = (TakeLast("scope="), TakeLast("scoped=") == "1");
        DateOnly? date = TakeLast("date=") is { } day ? DateOnly.Parse(day) : null;
        var isPlain = scope == null && date == null;
        var numbers = Array.ConvertAll(words, word => long.TryParse(word, out var number) ? number : 0);
        switch (verb)
        {
            case "create":
                var key = words[3] == "-" ? null : Convert.FromHexString(words[3]);
                var (level, limit) = Settings(numbers[4..]);
                if (words[2] == "-")
                    return Done(() => store.CreatePool(name, numbers[0], numbers[1], level, limit, false, key, scoped));
                long? max = words[1] == "-" ? null : numbers[1];
                return Done(() => store.CreateCodePool(name, words[2], numbers[0], max, key, level, limit, false, scoped));
            case "drop" or "forget":
                return Done(() => store.DropPool(name, forget: verb == "forget"));
        }
        using var pool = store.OpenPool(name, largestBlock: 1);
        return verb switch
        {
            "draw" when !isPlain => string.Join(' ', pool.DrawMany((int)numbers[0], scope, date)),
            "draw_code" when !isPlain => string.Join(' ', pool.DrawCodes((int)numbers[0], scope, date)),
            "scopes" => string.Join(' ', pool.ListScopes(numbers[0] != 0).Select(Show)),
            "drop_scope" => Done(() => pool.DropScope(scope, date, numbers[0] != 0)),
            "draw" => string.Join(' ', pool.DrawMany((int)numbers[0])),
            "draw_code" => string.Join(' ', pool.DrawCodes((int)numbers[0])),
            "watch" => Watch(pool, numbers[0], scope),
            "status" => Show(pool.GetDetails(scope, date)),
            "setback" => Done(pool.DeclareSetback),
            "configure" =>
                Done(() => pool.Configure(Settings(numbers).Level, Settings(numbers).Limit, numbers[4] != 0)),
            "extend" => Done(() => pool.Extend(numbers[^1], numbers.Length == 2 ? numbers[0] : null)),
            "exclude" when numbers[0] != 0 => Show(pool.PreviewExclude(numbers[1..], scope)),
            "exclude" => Show(pool.Exclude(numbers[1..], scope)),
            "exclude_codes" => Show(pool.ExcludeCodes(words[1..], skipMisfits: numbers[0] != 0, scope)),
            "release" => Done(() => pool.Release(numbers, scope)),
            "release_code" => Done(() => pool.ReleaseCodes(words, scope)),
            "locate" => Show(pool.Locate(numbers[0], scope)),
            "locate_code" => Show(pool.LocateCode(words[0], scope)),
            _ => throw new InvalidDataException(verb),
        };
    }

    static (long? Level, long? Limit) Settings(long[] given) =>
        (given[0] != 0 || given[1] != 0 ? given[0] : null, given[2] != 0 ? given[3] : null);

    static string Done(Action action)
    {
        action();
        return "";
    }

    static string Watch(Pool pool, long count, string? scope)
    {
        List<long> heard = [];
        pool.Low += (_, level) => heard.Add(level.Left);
        for (var i = 0; i < count; i++)
            _ = scope == null ? pool.Draw() : pool.Draw(scope);
        var last = new TaskCompletionSource();
        ThreadPool.QueueUserWorkItem(_ => last.SetResult());
        last.Task.Wait();
        return string.Join(' ', heard);
    }

    static string Show(PoolDetails pool) =>
        $"size={pool.Status.Values} used={pool.Status.Used} excluded={pool.Status.Excluded} "
        + $"returned={pool.Status.Returned} remaining={pool.Status.Remaining} released={pool.Released} "
        + $"outside={pool.Outside} room={pool.Room} warn_below={pool.WarnBelow} low={Bit(pool.IsLow)} "
        + $"retired={Bit(pool.IsRetired)} grow_to={pool.GrowTo?.ToString() ?? "off"} "
        + $"setbacks={pool.Setbacks} setback_cause={(int)pool.SetbackCause} "
        + $"scoped={Bit(pool.IsScoped)} scopes={pool.Scopes} "
        + $"ranges={string.Join(',', pool.Ranges.Select(range => $"{range.Min}..{range.Max}"))}";

    static string Show(ScopeStatus one) => $"{one.Scope}/{one.Date:O}/{one.Remaining}/{Bit(one.IsLow)}";

    static string Show(ExcludeReport report) =>
        $"added={report.Added} known={report.Known} outside={report.Outside} issued={report.Issued} "
        + $"repeated={report.Repeated} misfits={report.Misfits}";

    static string Show(ValueLocation found) => found.State.ToString().ToLowerInvariant()
        + (found.Position == null ? "" : $" position={found.Position} reached={Bit(found.Reached)}");

    static int Bit(bool flag) => flag ? 1 : 0;
}
