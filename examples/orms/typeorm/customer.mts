import { newId } from "idmint";
import { BeforeInsert, Column, Entity, PrimaryColumn } from "typeorm";
import { isPostgres, pool } from "../keys.mjs";

@Entity()
export class Customer {
  @PrimaryColumn("text", { collation: isPostgres ? "C" : undefined }) id!: string;
  @Column("integer", { unique: true }) number!: number;
  @Column("text", { unique: true }) referral!: string;
  @Column("text") name!: string;

  @BeforeInsert()
  async setKeys(): Promise<void> {
    this.id ??= newId();
    this.number ??= await pool("customers").draw();
    this.referral ??= await pool("referrals").drawCode();
  }
}
