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

    readonly Handle handle;
    readonly bool hasTail;

    /// <param name="text">
    /// A preset, settings or both, such as <c>24,prefix=ord_</c>. The default, <c>24</c>, reads short IDs too.
    /// </param>
    public IdLayout(string? text = null)
    {
        Error error;
        Check(idmint_layout_open(out var layout, Whole(text), &error), &error);
        handle = new Handle(layout, idmint_layout_close);
        Length = (int)idmint_layout_length(handle);
        FitsGuid = idmint_fits_uuid(handle);
        var info = new LayoutInfo { Size = sizeof(LayoutInfo) };
        idmint_layout_describe(handle, &info);
        hasTail = info.TailWidth > 0;
    }

    delegate int Writer(byte* result, nint size, Error* error);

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
    public string Compose(IdFields fields) => Write((result, size, error) =>
    {
        var given = new Fields { Time = Instant.Of(fields.Time), Host = fields.Host, Random = fields.Random };
        (given.Tail, given.IsShort) = (fields.Tail ?? 0, fields.Tail == null);
        return idmint_compose(handle, &given, result, size, error);
    });

    /// <summary>The ID in groups, or plain with an empty delimiter.</summary>
    public string Format(string id, string delimiter = "-") => Rewrite(id, (text, length, result, size, error) =>
        idmint_format(handle, text, length, Whole(delimiter), result, size, error));

    /// <summary>The ID in the NATO alphabet, for reading aloud.</summary>
    public string ToWords(string id) =>
        Rewrite(id, (text, length, result, size, error) => idmint_to_words(handle, text, length, result, size, error));

    /// <summary>A version 8 UUID. Such UUIDs compare as their IDs do.</summary>
    public Guid ToGuid(string id) => new(
        Rewrite(id, (text, length, result, size, error) => idmint_to_uuid(handle, text, length, result, size, error)));

    /// <summary>The plain ID that <see cref="ToGuid"/> put in a UUID.</summary>
    public string FromGuid(Guid uuid) => Rewrite(uuid.ToString(), (text, length, result, size, error) =>
        idmint_from_uuid(handle, text, length, result, size, error));

    /// <summary>The host field for a host name; by default for this machine's.</summary>
    public string HostCode(string? hostname = null) =>
        Write((result, size, error) => idmint_host_code(handle, Whole(hostname), result, size, error));

    /// <summary>The least ID of the tick that holds a time. In <c>24</c> it is short, and suits both lengths.</summary>
    public string Floor(IdTime time) =>
        Write((result, size, error) => idmint_floor(handle, Instant.Of(time), result, size, error));

    /// <summary>The IDs made in a span are those from Low, and below High, in ordinal order.</summary>
    public (string Low, string High) Bounds(IdTime from, IdTime to)
    {
        Error error;
        var low = stackalloc byte[TextSize];
        var high = stackalloc byte[TextSize];
        Check(idmint_bounds(handle, Instant.Of(from), Instant.Of(to), low, high, TextSize, &error), &error);
        return (Text(low), Text(high));
    }

    /// <summary>The ID of an old row, from its time and its integer key. It is always the same.</summary>
    public string Backfill(IdTime time, long key)
    {
        ArgumentOutOfRangeException.ThrowIfNegative(key);
        return Write((result, size, error) => idmint_backfill(handle, Instant.Of(time), key, result, size, error));
    }

    /// <summary>The IDs that a misheard or misread text could be, likeliest first; perhaps none.</summary>
    /// <param name="text">It may fail its check, or be a character short or long.</param>
    /// <param name="most">From 1 to 1,000.</param>
    /// <param name="latest">Later IDs count as unlikely. By default it is the present.</param>
    public string[] Candidates(string text, int most = 100, IdTime? latest = null)
    {
        ArgumentOutOfRangeException.ThrowIfNegativeOrZero(most);
        ArgumentOutOfRangeException.ThrowIfGreaterThan(most, MostCandidates);
        Error error;
        var bytes = Encoding.UTF8.GetBytes(text);
        var limit = Instant.Of(latest ?? DateTimeOffset.UtcNow);
        var ids = new byte[most * IdSize];
        var status = idmint_candidates(handle, bytes, bytes.Length, &limit, ids, most, out var count, &error);
        if (status == (int)IdmintStatus.BadId)
            return [];
        Check(status, &error);
        var found = new string[count];
        fixed (byte* first = ids)
        {
            for (var i = 0; i < count; i++)
                found[i] = Text(first + i * IdSize);
        }
        return found;
    }

    /// <summary>Frees the layout, once no call is using it.</summary>
    public void Dispose()
    {
        if (!IsShared)
            handle.Dispose();
    }

    static string Write(Writer write)
    {
        Error error;
        var result = stackalloc byte[TextSize];
        Check(write(result, TextSize, &error), &error);
        return Text(result);
    }

    static string Rewrite(string id, Rewriter rewrite)
    {
        var text = Encoding.UTF8.GetBytes(id);
        return Write((result, size, error) => rewrite(text, text.Length, result, size, error));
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
