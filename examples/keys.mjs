// An ID and a customer number.
import { Layout, newId, Store } from "idmint";

const store = new Store();
await store.createPool("customers", 100_000, 999_999, { ifNotExists: true });
const customers = await store.openPool("customers");

const id = newId();
console.log(id, await customers.draw());
console.log("made at", new Layout().parse(id).time);
await store.close();
