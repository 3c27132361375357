using System.Diagnostics.CodeAnalysis;
using System.Text.Json;
using System.Text.Json.Serialization;

namespace Idmint;

/// <summary>An ID of the default layout, long or short, as it is stored. IDs compare by time.</summary>
[JsonConverter(typeof(IdJsonConverter))]
public readonly record struct Id : IParsable<Id>, IComparable<Id>
{
    // Not the shared generator's, since a program that only reads IDs needs no state directory.
    static readonly IdLayout Layout = new();

    readonly string? text;

    Id(string text) => this.text = text;

    /// <summary>When it was made.</summary>
    public DateTimeOffset Time => Layout.Parse(ToString()).Time;

    /// <summary>One from <see cref="IdGenerator.Shared"/>.</summary>
    public static Id New() => new(IdGenerator.Shared.New());

    /// <summary>Ignores case, white space and delimiters. Other text is a <see cref="FormatException"/>.</summary>
    public static Id Parse(string s, IFormatProvider? provider = null)
    {
        try
        {
            return new(Layout.Format(s, ""));
        }
        catch (IdmintException error)
        {
            throw new FormatException(error.Message, error);
        }
    }

    /// <summary>As <see cref="Parse"/>, but gives false for text that is not an ID.</summary>
    public static bool TryParse([NotNullWhen(true)] string? s, out Id result) => TryParse(s, null, out result);

    /// <inheritdoc cref="TryParse(string, out Id)"/>
    public static bool TryParse([NotNullWhen(true)] string? s, IFormatProvider? provider, out Id result)
    {
        result = Layout.TryParse(s, out _) ? Parse(s, provider) : default;
        return result != default;
    }

    /// <summary>In groups, for people.</summary>
    public string Format(string delimiter = "-") => Layout.Format(ToString(), delimiter);

    /// <summary>As it is stored. That is empty for <c>default</c>, which is no ID.</summary>
    public override string ToString() => text ?? "";

    /// <inheritdoc/>
    public int CompareTo(Id other) => string.CompareOrdinal(text, other.text);

    /// <summary>Whether the first is earlier.</summary>
    public static bool operator <(Id left, Id right) => left.CompareTo(right) < 0;

    /// <summary>Whether the first is later.</summary>
    public static bool operator >(Id left, Id right) => right < left;

    /// <summary>Whether the first is not later.</summary>
    public static bool operator <=(Id left, Id right) => !(right < left);

    /// <summary>Whether the first is not earlier.</summary>
    public static bool operator >=(Id left, Id right) => !(left < right);
}

/// <summary>An <see cref="Id"/> as a JSON string. It is public for the serializer's source generator.</summary>
public sealed class IdJsonConverter : JsonConverter<Id>
{
    /// <inheritdoc/>
    public override Id Read(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options) =>
        Id.TryParse(reader.GetString(), out var id) ? id : throw new JsonException();

    /// <inheritdoc/>
    public override void Write(Utf8JsonWriter writer, Id value, JsonSerializerOptions options) =>
        writer.WriteStringValue(value.ToString());

    /// <inheritdoc/>
    public override Id ReadAsPropertyName(ref Utf8JsonReader reader, Type typeToConvert, JsonSerializerOptions options) =>
        Read(ref reader, typeToConvert, options);

    /// <inheritdoc/>
    public override void WriteAsPropertyName(Utf8JsonWriter writer, Id value, JsonSerializerOptions options) =>
        writer.WritePropertyName(value.ToString());
}
