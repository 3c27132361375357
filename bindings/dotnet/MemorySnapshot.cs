namespace Idmint;

/// <summary>For hosts that start copies of a process from one image of its memory.</summary>
public static class MemorySnapshot
{
    /// <summary>
    /// Call this first on resuming. Pools drop the values that they hold, which the other copies hold too,
    /// and stores connect again. Default IDs need no such call.
    /// </summary>
    public static void AfterRestore() => Handle.None.Call("after_snapshot");
}
