// node server.mjs drizzle|typeorm|prisma: four workers, which add a customer for each POST.
import cluster from "node:cluster";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

if (cluster.isPrimary) {
  for (let i = 0; i < 4; i++) cluster.fork();
  cluster.on("listening", (worker, { port }) => console.log(`http://127.0.0.1:${port}`));
  // Workers that end this way give back the values that they have reserved.
  process.on("SIGTERM", () => cluster.disconnect());
} else {
  const { addCustomer } = await import(`./${process.argv[2]}/customers.mjs`);
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    try {
      const customer = await addCustomer(await text(request));
      response.writeHead(201, { worker: cluster.worker.id }).end(JSON.stringify(customer));
    } catch (error) {
      console.error(error);
      response.writeHead(500).end();
    }
  });
  server.listen(Number(process.env.PORT ?? 3000), "127.0.0.1");
  process.on("disconnect", () => process.exit());
  process.on("SIGTERM", () => cluster.worker.disconnect());
}
