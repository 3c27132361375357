import { Customer } from "./customer.mjs";
import dataSource from "./data-source.mjs";

const customers = (await dataSource.initialize()).getRepository(Customer);

export async function addCustomer(name) {
  // Only an instance has the hook: a plain object would get no keys.
  const customer = customers.create({ name });
  await customers.insert(customer);
  return customer;
}
