// What the typed calls of idmint.h take, field for field.
#pragma warning disable CS0649 // The library fills in many of the fields.

namespace Idmint.Interop;

enum Kind { Layout = 1, Generator, Permutation, CodeFormat, Hider, Store, Pool }

unsafe struct Error
{
    public IdmintStatus Status;
    public fixed byte Message[508];
}

struct Instant
{
    public long Seconds, Nanoseconds;

    public static Instant Of(IdTime time) => new()
    {
        Seconds = time.Value.ToUnixTimeSeconds(),
        Nanoseconds = time.Value.UtcTicks % TimeSpan.TicksPerSecond * TimeSpan.NanosecondsPerTick,
    };

    public readonly bool IsPastTheYear9999 => Seconds > DateTimeOffset.MaxValue.ToUnixTimeSeconds();

    public readonly DateTimeOffset Time => Seconds < DateTimeOffset.MinValue.ToUnixTimeSeconds()
        ? DateTimeOffset.MinValue
        : DateTimeOffset.FromUnixTimeSeconds(Seconds).AddTicks(Nanoseconds / TimeSpan.NanosecondsPerTick);
}

struct Fields
{
    public Instant Time;
    public long Host, Random, Era, Tail;
    public bool IsShort;
}

unsafe struct Exchange
{
    public nint Size, Input, InputSize;
    public delegate* unmanaged<nint, byte*, nint, nint> Read;
    public delegate* unmanaged<nint, byte*, nint, byte> Write;
    public delegate* unmanaged<nint, byte> Keep;
    public nint Context;
    public ulong Ticket;
    public byte* Reply;
    public nint ReplySize, Output, OutputSize;
    public long Left;
    public bool Low;
    public fixed byte Setback[256];
}
