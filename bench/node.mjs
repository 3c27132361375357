// Times the installed package against its peers, in turns. node.py reads what it prints.
import { randomInt, randomUUID } from "node:crypto";
import { Hider, IdGenerator, newId, newKey, Store } from "idmint";
import { newId as portableId } from "idmint/portable";
import { nanoid } from "nanoid";
import Sqids from "sqids";
import { v7 } from "uuid";

const [count, rounds] = process.argv.slice(2).map(Number);

const coarse = new IdGenerator("24", { coarseClock: true });
const store = new Store("pools.db");
await store.createPool("bench", 1, 10 ** 12);
const pool = await store.openPool("bench");

const hider = new Hider("cus_********,lower", newKey());
const sqids = new Sqids();
const keys = Array.from({ length: 1024 }, () => randomInt(1e6));
const hidden = keys.map((key) => hider.hide(key));
const encoded = keys.map((key) => sqids.encode([key]));
const hiding = { hider, sqids, keys, hidden, encoded };

// Each gets a loop of its own, because V8 would not inline calls from a shared one.
function loop(work) {
  const AsyncFunction = (async () => {}).constructor;
  const names = { coarse, nanoid, newId, pool, portableId, randomInt, randomUUID, v7, ...hiding };
  const body = `let sum = 0; for (let i = 0; i < count; i++) sum += ${work}; return sum;`;
  const run = new AsyncFunction("count", ...Object.keys(names), body);
  return () => run(count, ...Object.values(names));
}

// V8 joins the pieces of a string when it is first read, as any use of an ID does.
const flat = (call) => loop(`${call}.charCodeAt(1)`);

const loops = {
  newId: flat("newId()"),
  coarse: flat("coarse.newId()"),
  portable: flat("portableId()"),
  randomUUID: flat("randomUUID()"),
  v7: flat("v7()"),
  nanoid: flat("nanoid()"),
  draw: loop("await pool.draw()"),
  drawSync: loop("pool.drawSync()"),
  randomInt: loop("randomInt(1e12)"),
  hide: flat("hider.hide(keys[i & 1023])"),
  encode: flat("sqids.encode([keys[i & 1023]])"),
  reveal: loop("hider.reveal(hidden[i & 1023])"),
  decode: loop("sqids.decode(encoded[i & 1023])[0]"),
};

const WARM_UP_ROUNDS = 3;
for (let round = -WARM_UP_ROUNDS; round < rounds; round++) {
  const times = {};
  for (const [name, run] of Object.entries(loops)) {
    const start = process.hrtime.bigint();
    await run();
    times[name] = Number(process.hrtime.bigint() - start) / count;
  }
  if (round >= 0) console.log(JSON.stringify(times));
}
