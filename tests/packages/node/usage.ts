// Compiled, never run: as a module of each kind, against the installed package's types.
import { Hider, IdmintError, Layout, newId, newKey, Permutation, Store, type Pool } from "idmint";

export async function use(): Promise<unknown[]> {
  const id: string = newId(new Layout("20"));
  await using store = new Store(new URL("file:///pools.db"));
  const pool: Pool = await store.openPool("a", { onLow: (left) => left + 1 });
  const big = await store.openPool("b", { bigint: true, onLow: (left) => left + 1n });
  const numbers: number[] = [await pool.draw(), new Permutation(newKey(), 1, 9).valueAt(0)];
  const bigints: bigint[] = [await big.draw(), (await big.status()).remaining];
  // @ts-expect-error a bigint is no number
  numbers.push(big.drawSync());
  // @ts-expect-error there is no such option
  await pool.exclude([1], { dryrun: true });
  // @ts-expect-error a layout is text
  newId(16);
  const { time, host, random, tail } = new Layout().parse(id);
  new Layout().compose(time, host, random, tail);
  await pool.configure({ neverGrows: true });
  await store.dropPool("b", { forget: true });
  numbers.push((await big.status()).setbacks);
  const codes: string[] = [await pool.drawCode(), ...(await big.drawCodes(2))];
  numbers.push(new Hider("cus_********", newKey()).reveal(codes[0]), pool.format!.read(codes[0]));
  bigints.push(big.format!.read(codes[1]));
  await pool.exclude(new Set(codes), { skipMisfits: true });
  // @ts-expect-error one code is no list of codes
  await pool.release(codes[0]);
  const full = (error: unknown) =>
    error instanceof IdmintError && error.code === "IDMINT_EXHAUSTED";
  return [id, numbers, bigints, full];
}

import { draw, drawCode } from "idmint/pg";

export async function throughAClient(client: { query(sql: string): Promise<unknown> }) {
  const large: bigint = await draw(client, "orders", { scope: 7, bigint: true });
  // @ts-expect-error A Date is no day.
  return [large, await drawCode(client, "orders", { date: new Date() })];
}
