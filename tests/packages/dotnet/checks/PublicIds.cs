using System.Globalization;

static class PublicIds
{
    public static void TheVectors()
    {
        var lines = File.ReadAllLines(Environment.GetEnvironmentVariable("ID_VECTORS")!)[1..];
        Equal(true, lines.Length > 100);
        foreach (var line in lines)
        {
            var row = line.Split('\t');
            Equal((line, row[4]), (line, Answer(row[0], row[1], row[2], row[3])));
        }
    }

    public static void EveryIdHasTheLongestPrefixWhole()
    {
        using var generator = new IdGenerator($"public,prefix={new string('x', 43)}_");
        var (layout, now, first) = (generator.Layout, DateTimeOffset.UtcNow, generator.New());
        var (low, high) = layout.Bounds(now, now.AddDays(1));
        var found = layout.Candidates(first[..^1]);
        Equal(true, found.Contains(first));
        string[] ids =
            [low, high, generator.NewAt(now), .. generator.NewMany(40), .. generator.NewManyAt(now, 2), .. found];
        foreach (var id in ids)
            Equal((64, id), (id.Length, layout.Format(id.ToUpperInvariant(), "")));
    }

    static string Answer(string call, string description, string text, string key)
    {
        var culture = CultureInfo.InvariantCulture;
        try
        {
            using var layout = new IdLayout(description);
            return call switch
            {
                "at" => layout.Backfill(DateTimeOffset.Parse(text, culture), long.Parse(key, culture)),
                "time" => layout.Parse(text).Time.ToString("yyyy-MM-ddTHH:mm:ss.ffffffZ", culture),
                "format" => layout.Format(text),
                "words" => layout.ToWords(text),
                "to_uuid" => layout.ToGuid(text).ToString(),
                "from_uuid" => layout.FromGuid(new Guid(text)),
                _ => throw new InvalidDataException(call),
            };
        }
        catch (IdmintException)
        {
            return "-";
        }
    }
}
