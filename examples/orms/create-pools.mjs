// Run it with your migrations.
import { store } from "./keys.mjs";

await store.createPool("customers", 100000, 999999, { ifNotExists: true });
await store.createCodePool("referrals", "REF-****-????,check", { ifNotExists: true });
