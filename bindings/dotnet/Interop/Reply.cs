using System.Globalization;
using System.Text.Json;

namespace Idmint.Interop;

/// <summary>A reply, or a part of one.</summary>
readonly struct Reply(JsonElement json)
{
    public static Reply Parse(string text)
    {
        using var document = JsonDocument.Parse(text);
        return new(document.RootElement.Clone());
    }

    public Reply this[string name] =>
        json.ValueKind == JsonValueKind.Object && json.TryGetProperty(name, out var member) ? new(member) : default;

    /// <summary>Null for a member that is absent, null or empty.</summary>
    public Reply? IfAny =>
        json.ValueKind is JsonValueKind.Undefined or JsonValueKind.Null
        || (json.ValueKind == JsonValueKind.String && Text == "") ? null : this;

    public string Text => json.GetString()!;

    public bool Flag => json.GetBoolean();

    public double Real => json.GetDouble();

    /// <summary>An unsigned count may be too large for a long, and is then the largest.</summary>
    public long Number => long.TryParse(Text, CultureInfo.InvariantCulture, out var number) ? number : long.MaxValue;

    /// <summary>The nearest time that .NET can hold.</summary>
    public DateTimeOffset Time =>
        json.TryGetDateTimeOffset(out var time) ? time
        : Text[0] is '-' or '0' ? DateTimeOffset.MinValue
        : DateTimeOffset.MaxValue;

    public DateOnly Date => DateOnly.ParseExact(Text, "O", CultureInfo.InvariantCulture);

    public T[] Items<T>(Func<Reply, T> read) => json.EnumerateArray().Select(item => read(new(item))).ToArray();
}
