using System.Diagnostics.CodeAnalysis;
using System.Text;

namespace Idmint;

/// <summary>What an ID holds. <c>Era</c> is how often its time field has wrapped.</summary>
public readonly record struct IdFields(DateTimeOffset Time, long Host, long Random, int Era)
{
    /// <summary>The same, where a time of no kind is in UTC.</summary>
    public IdFields(DateTime Time, long Host, long Random, int Era) : this(((IdTime)Time).Value, Host, Random, Era)
    {
    }

    /// <summary>Null if the ID has no tail, as a short one has not.</summary>
    public long? Tail { get; init; }
}

/// <summary>Reads and writes the IDs of one layout. Threads may share it.</summary>
public sealed unsafe class IdLayout : IDisposable
{
    const int MostCandidates = 1000;

    readonly Handle handle = new();
    readonly bool hasTail;

    /// <param name="text">
    /// A preset, settings or both, such as <c>24,prefix=ord_</c>. The default, <c>24</c>, reads short IDs too.
    /// </param>
    public IdLayout(string? text = null)
    {
        var info = handle.Open(Kind.Layout, "layout.open", [("layout", text)]);
        (Length, FitsGuid) = ((int)info["length"].Number, info["fits_uuid"].Flag);
        hasTail = info["tail_width"].Number > 0;
    }

    delegate int Rewriter(ReadOnlySpan<byte> text, nint length, byte* result, nint size, Error* error);

    /// <summary>The characters in a new ID, with any prefix.</summary>
    public int Length { get; }

    /// <summary>Whether <see cref="ToGuid"/> and <see cref="FromGuid"/> can be used.</summary>
    public bool FitsGuid { get; }

    internal bool IsShared { get; set; }

    /// <summary>Ignores case, white space and delimiters.</summary>
    public IdFields Parse(string id)
    {
        Error error;
        Check(Read(id, out var fields, &error), &error);
        return fields ?? throw new IdmintException(IdmintStatus.OutOfRange, $"the time of {id} is past the year 9999");
    }

    /// <summary>As <see cref="Parse"/>, but gives false for text that is not an ID.</summary>
    public bool TryParse([NotNullWhen(true)] string? id, out IdFields fields)
    {
        _ = Read(id ?? "", out var found, null);
        fields = found ?? default;
        return found.HasValue;
    }

    /// <summary>The plain ID with these fields. The era follows from the time.</summary>
    public string Compose(IdFields fields) => TextOf("layout.compose",
        [("time", (IdTime)fields.Time), ("host", fields.Host), ("random", fields.Random), ("tail", fields.Tail)]);

    /// <summary>The ID in groups, or plain with an empty delimiter.</summary>
    public string Format(string id, string delimiter = "-") => Rewrite(id, (text, length, result, size, error) =>
        delimiter?.Contains('\0') == true
            ? throw new IdmintException(IdmintStatus.Invalid, "a delimiter cannot hold a NUL")
            : idmint_format(handle, text, length, delimiter, result, size, error));

    /// <summary>The ID in the NATO alphabet, for reading aloud.</summary>
    public string ToWords(string id) => TextOf("layout.to_words", [("id", Required(id))]);

    /// <summary>A version 8 UUID. Such UUIDs compare as their IDs do.</summary>
    public Guid ToGuid(string id) => new(
        Rewrite(id, (text, length, result, size, error) => idmint_to_uuid(handle, text, length, result, size, error)));

    /// <summary>The plain ID that <see cref="ToGuid"/> put in a UUID.</summary>
    public string FromGuid(Guid uuid) => Rewrite(uuid.ToString(), (text, length, result, size, error) =>
        idmint_from_uuid(handle, text, length, result, size, error));

    /// <summary>The host field for a host name; by default for this machine's.</summary>
    public string HostCode(string? hostname = null) => TextOf("layout.host_code", [("hostname", hostname)]);

    /// <summary>The least ID of the tick that holds a time. In <c>24</c> it is short, and suits both lengths.</summary>
    public string Floor(IdTime time) => TextOf("layout.floor", [("time", time)]);

    /// <summary>The IDs made in a span are those from Low, and below High, in ordinal order.</summary>
    public (string Low, string High) Bounds(IdTime from, IdTime to)
    {
        var bounds = handle.Call("layout.bounds", [("from", from), ("to", to)]);
        return (bounds["low"].Text, bounds["high"].Text);
    }

    /// <summary>The ID of an old row, from its time and its integer key. It is always the same.</summary>
    public string Backfill(IdTime time, long key)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(key);
        Error error;
        var id = stackalloc byte[IdSize];
        Check(idmint_backfill(handle, Instant.Of(time), key, id, IdSize, &error), &error);
        return Text(id);
    }

    /// <summary>The IDs that a misheard or misread text could be, likeliest first; perhaps none.</summary>
    /// <param name="text">It may fail its check, or be a character short or long.</param>
    /// <param name="most">From 1 to 1,000.</param>
    /// <param name="latest">Later IDs count as unlikely. By default it is the present.</param>
    public string[] Candidates(string text, int most = 300, IdTime? latest = null)
    {
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(most);
        ArgumentOutOfRangeException.ThrowIfGreaterThan(most, MostCandidates);
        Member[] request = [("id", Required(text)), ("most", most), ("latest", latest ?? DateTimeOffset.UtcNow)];
        try
        {
            return handle.Call("layout.candidates", request)["ids"].Items(id => id.Text);
        }
        catch (IdmintException error) when (error.Status == IdmintStatus.BadId)
        {
            return [];
        }
    }

    /// <summary>Frees the layout, once no call is using it.</summary>
    public void Dispose()
    {
        if (!IsShared)
            handle.Dispose();
    }

    string TextOf(string operation, Member[] members) => handle.Call(operation, members)["text"].Text;

    static string Rewrite(string id, Rewriter rewrite)
    {
        Error error;
        var text = Encoding.UTF8.GetBytes(id);
        var result = stackalloc byte[TextSize];
        Check(rewrite(text, text.Length, result, TextSize, &error), &error);
        return Text(result);
    }

    /// <summary>The fields are null after an error, and for a time that .NET cannot hold.</summary>
    int Read(string id, out IdFields? fields, Error* error)
    {
        Fields found;
        var text = Encoding.UTF8.GetBytes(id);
        var status = idmint_parse(handle, text, text.Length, &found, error);
        fields = status != 0 || found.Time.IsPastTheYear9999
            ? null
            : new IdFields(found.Time.Time, found.Host, found.Random, (int)found.Era)
            {
                Tail = hasTail && !found.IsShort ? found.Tail : null,
            };
        return status;
    }
}
