// Web TYPED_ID serves IDs on loopback, asks itself with that ID and with junk, and prints the answers.
using System.Text.Json.Serialization;
using Idmint;
using Microsoft.AspNetCore.Mvc;

var builder = WebApplication.CreateBuilder();
builder.Logging.ClearProviders();
builder.Services.AddControllers();
builder.Services.ConfigureHttpJsonOptions(json => json.SerializerOptions.TypeInfoResolverChain.Insert(0, Generated.Default));
await using var app = builder.Build();
app.Urls.Add("http://127.0.0.1:0");
app.MapControllers();
app.MapGet("/route/{id}", (Id id) => id);
app.MapGet("/query", (Id? id) => id);
app.MapPost("/body", (Order order) => order);
await app.StartAsync();

using var client = new HttpClient(new SocketsHttpHandler { UseProxy = false }) { BaseAddress = new(app.Urls.Single()) };
foreach (var id in new[] { args[0], "junk" })
{
    foreach (var path in new[] { "route/", "query?id=", "controller/" })
        await Print(await client.GetAsync(path + id));
    await Post($$$"""{"id": "{{{id}}}", "parent": null, "counts": {"{{{id}}}": 1}}""");
}
await Post("""{"id": null}""");
await Post("""{"id": 5}""");

async Task Post(string json) => await Print(await client.PostAsync("body", new StringContent(json, null, "application/json")));

static async Task Print(HttpResponseMessage answer) => Console.WriteLine(
    answer.IsSuccessStatusCode ? $"200 {await answer.Content.ReadAsStringAsync()}" : $"{(int)answer.StatusCode}");

record Order(Id Id, Id? Parent, Dictionary<Id, int> Counts);

[JsonSerializable(typeof(Order))]
partial class Generated : JsonSerializerContext;

[ApiController]
public class Orders : ControllerBase
{
    [HttpGet("/controller/{id}")]
    public Id Get(Id id) => id;
}
