// An ID and a customer number.
using Idmint;

using var store = new PoolStore();
store.CreatePool("customers", 100_000, 999_999, ifNotExists: true);
await using var customers = store.OpenPool("customers");

var id = IdGenerator.Shared.New();
Console.WriteLine($"{id} {await customers.DrawAsync()}");
Console.WriteLine($"made at {IdGenerator.Shared.Layout.Parse(id).Time:O}");
