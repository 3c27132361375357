import { integerColumn, textColumn } from "@prisma/orm-sqlite/adapter/column-types";
import { defineContract, field, model } from "@prisma/orm-sqlite/contract-builder";
import sqlite from "@prisma/orm-sqlite/runtime";
import { url } from "../keys.mjs";

export const contract = defineContract({
  models: {
    Customer: model("Customer", {
      fields: {
        id: field.column(textColumn).id(),
        number: field.column(integerColumn).unique(),
        referral: field.column(textColumn).unique(),
        name: field.column(textColumn),
      },
    }).sql({ table: "customer" }),
  },
});

export const models = () => sqlite({ contract, path: url }).orm;
