// The structs of idmint.h, field for field. Options carry their size, so they may stop early.
#pragma warning disable CS0649 // The library fills in many of the fields.

namespace Idmint.Interop;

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

    /// <summary>The nearest time that .NET can hold.</summary>
    public readonly DateTimeOffset Time =>
        IsPastTheYear9999 ? DateTimeOffset.MaxValue
        : Seconds < DateTimeOffset.MinValue.ToUnixTimeSeconds() ? DateTimeOffset.MinValue
        : DateTimeOffset.FromUnixTimeSeconds(Seconds).AddTicks(Nanoseconds / TimeSpan.NanosecondsPerTick);
}

unsafe struct LayoutInfo
{
    public nint Size;
    public byte* Alphabet, Reserved;
    public int Radix, TimeWidth, HostWidth, RandomWidth;
    public bool HasEra, HasCheck;
    public long TickNanoseconds;
    public Instant Epoch;
    public long SlotsPerTick;
    public byte* Prefix;
    public int TailWidth, ShortLength;
}

struct Fields
{
    public Instant Time;
    public long Host, Random, Era, Tail;
    public bool IsShort;
}

unsafe struct GeneratorOptions
{
    public nint Size;
    public byte* Layout, HostCode, Hostname, StateDirectory;
    public bool PrivateMark;
    public nint Clock, ClockContext;
    public long LargestLead;
    public bool CoarseClock;
}

unsafe struct StateInfo
{
    public nint Size;
    public StateScope Scope;
    public byte* Directory, MarkName, FallbackCause;
    public long LeadMicroseconds;
    public fixed byte HostCode[16];
    public bool Claimed, ClaimEnds;
    public Instant ClaimedUntil;
    public bool AtRisk;
}

unsafe struct CodeFormatInfo
{
    public nint Size;
    public byte* Text, Alphabet;
    public nint Length;
    public long Capacity;
    public double Variants;
    public int RandomPlaces, CheckPlaces;
}

enum Recovery
{
    Whole,
    Padded,
    Misfit,
}

unsafe struct StoreOptions
{
    public nint Size;
    public byte* Location;
    public long TimeLimit;
}

struct UpgradeInfo
{
    public nint Size;
    public bool StoreDue, EditionDue;
}

unsafe struct PoolSettings
{
    public nint Size;
    public byte* Key;
    public ulong WarnBelow;
    public bool Grows;
    public long GrowTo;
    public bool IfNotExists, NeverLow, NeverGrows;

    public static PoolSettings Of(long? warnBelow, long? growTo, bool ifNotExists = false) => new()
    {
        Size = sizeof(PoolSettings),
        WarnBelow = checked((ulong)(warnBelow ?? 0)),
        NeverLow = warnBelow == 0,
        Grows = growTo.HasValue,
        GrowTo = growTo ?? 0,
        IfNotExists = ifNotExists,
    };
}

unsafe struct PoolOptions
{
    public nint Size;
    public ulong LargestBlock;
    public delegate* unmanaged<nint, byte*, long, void> OnLow;
    public nint Context;
}

unsafe struct PoolInfo
{
    public nint Size;
    public fixed byte Name[64];
    public PoolStatus Counts;
    public long Released, Outside, Room, WarnBelow, GrowTo;
    public bool Grows, Low, Retired;
    public nint RangeCount;
    public fixed long Ranges[2 * 256];
    public fixed byte Format[256];
    public double GuessChance;
}

struct ExcludeOptions
{
    public nint Size;
    public bool Advance;
    public nint OnProgress, Context;
    public bool Force, DryRun;
}

unsafe struct ExcludeInfo
{
    public const int StraysNamed = 8;

    public nint Size;
    public ExcludeReport Counts;
    public long Strays;
    public fixed long StrayValues[StraysNamed];
}

struct LocationInfo
{
    public nint Size;
    public ValueState State;
    public bool Belongs, Reached;
    public long Position;
    public ValueRange Range;
}

unsafe struct ExportOptions
{
    public nint Size;
    public ExportFormat Format;
    public byte* Table;
    public long FirstRow;
    public nint OnProgress;
    public byte* DefaultFor;
    public byte TopUp;
    public byte TakeOver;
}

unsafe struct RestoreInfo
{
    public nint Size;
    public fixed byte Name[64];
    public bool OriginalRetired;
}

unsafe struct ClaimOptions
{
    public nint Size;
    public byte* Layout, StateDirectory;
    public long Duration;
}

unsafe struct ClaimInfo
{
    public nint Size;
    public fixed byte HostCode[16];
    public fixed byte Hostname[256];
    public Instant From, Until;
    public bool Ends, Expired, Own;
}
