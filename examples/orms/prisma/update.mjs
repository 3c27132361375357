// Brings the database in line with the contract, as `prisma db update` does, and prints each step.
import { isPostgres, url } from "../keys.mjs";

const kind = isPostgres ? "postgres" : "sqlite";
const { contract } = await import(`./${kind}.mjs`);
const control = await import(`@prisma/orm-${kind}/control`);
const create = control.createPostgresControlClient ?? control.createSqliteControlClient;
const client = create({ connection: url });

const result = await client.dbUpdate({
  contract,
  mode: "apply",
  migrationsDir: "prisma/migrations",
  invocation: { cwd: process.cwd(), dbGiven: true },
  // It asks before it loses data.
  async answerQuestions(questions) {
    if (questions.length > 0) throw new Error(JSON.stringify(questions));
    return [];
  },
});
await client.close();
if (!result.ok) throw new Error(JSON.stringify(result.failure));
for (const { label } of result.value.plan.operations) console.log(label);
