import { newId } from "idmint";
import { isPostgres, pool } from "../keys.mjs";

const { models } = await import(isPostgres ? "./postgres.mjs" : "./sqlite.mjs");
const { Customer } = models();

export async function addCustomer(name) {
  return Customer.create({
    id: newId(),
    number: await pool("customers").draw(),
    referral: await pool("referrals").drawCode(),
    name,
  });
}
