static class Memory
{
    public static void WhatIsNeverDisposedDoesNotPileUp()
    {
        var before = Environment.WorkingSet;
        for (var i = 1; i <= 8000; i++)
        {
            Equal($"A{i}-007", new CodeFormat($"A{i}-###").Write(7));
            _ = new Hider("######", new byte[16]);
            _ = new IdGenerator();
            // On a busy machine the finalizers may lag. This starts no collection.
            if (i % 100 == 0)
                GC.WaitForPendingFinalizers();
        }
        Equal(0, (Environment.WorkingSet - before) / 200_000_000);
    }
}
