import { defineContract, postgres15, postgresDriver } from "@prisma/orm-postgres/contract-builder";
import postgres from "@prisma/orm-postgres/runtime";
import { url } from "../keys.mjs";

export const contract = defineContract(
  { requiredCapabilities: [...postgres15, ...postgresDriver] },
  ({ field, model, type }) => ({
    models: {
      Customer: model("Customer", {
        fields: {
          id: field.column(type.String()).id(),
          number: field.column(type.Int()).unique(),
          referral: field.column(type.String()).unique(),
          name: field.column(type.String()),
        },
      }).sql({ table: "customer" }),
    },
  }),
);

export const models = () => postgres({ contract, url }).orm.public;
