using System.Buffers;
using System.Globalization;
using System.Security.Cryptography;
using System.Text.Json;

namespace Idmint.Interop;

/// <summary>A request as JSON. It may hold a key, so the collector never moves it, and it is wiped.</summary>
readonly struct Request : IDisposable
{
    public Request(Member[] members, ReadOnlySpan<byte> key)
    {
        var draft = new ArrayBufferWriter<byte>();
        using (var writer = new Utf8JsonWriter(draft))
        {
            writer.WriteStartObject();
            // Only room for the key, because the draft leaves copies behind as it grows.
            if (!key.IsEmpty)
                writer.WriteString("key", new string('0', 2 * key.Length));
            foreach (var (name, value) in members)
            {
                if (value is bool flag)
                    writer.WriteBoolean(name, flag);
                else if (value is IdTime time)
                    writer.WriteString(name, time.Value.UtcDateTime);
                else if (value is DateOnly date)
                    writer.WriteString(name, date.ToString("O", CultureInfo.InvariantCulture));
                else if (value != null)
                    writer.WriteString(name, Convert.ToString(value, CultureInfo.InvariantCulture));
            }
            writer.WriteEndObject();
        }
        Json = GC.AllocateArray<byte>(draft.WrittenCount + 1, pinned: !key.IsEmpty);
        draft.WrittenSpan.CopyTo(Json);
        for (var i = 0; i < key.Length; i++)
            key[i].TryFormat(Json.AsSpan("{\"key\":\"".Length + 2 * i), out _, "x2", CultureInfo.InvariantCulture);
    }

    /// <summary>It ends with a NUL.</summary>
    public byte[] Json { get; }

    public static ReadOnlySpan<byte> ListOf(IEnumerable<string> codes)
    {
        var list = new ArrayBufferWriter<byte>();
        using (var writer = new Utf8JsonWriter(list))
        {
            writer.WriteStartArray();
            foreach (var code in codes)
                writer.WriteStringValue(code ?? throw new ArgumentNullException(nameof(codes), "a code is null"));
            writer.WriteEndArray();
        }
        return list.WrittenSpan;
    }

    public void Dispose() => CryptographicOperations.ZeroMemory(Json);
}
