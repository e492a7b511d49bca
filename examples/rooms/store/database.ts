import { DatabaseSync, type SQLInputValue, type StatementSync } from "node:sqlite";
import type { Page, Paging } from "../models.ts";

const SCHEMA = `
  PRAGMA busy_timeout = 5000;
  PRAGMA foreign_keys = ON;
  CREATE TABLE IF NOT EXISTS rooms (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    building TEXT NOT NULL,
    capacity INTEGER NOT NULL,
    equipment TEXT NOT NULL
  );
  CREATE TABLE IF NOT EXISTS photos (
    room_id INTEGER PRIMARY KEY REFERENCES rooms,
    type TEXT NOT NULL,
    bytes BLOB NOT NULL
  );
  CREATE TABLE IF NOT EXISTS settings (
    room_id INTEGER NOT NULL REFERENCES rooms,
    equipment TEXT NOT NULL,
    value TEXT NOT NULL,
    PRIMARY KEY (room_id, equipment)
  );
  CREATE TABLE IF NOT EXISTS bookings (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    room_id INTEGER NOT NULL REFERENCES rooms,
    title TEXT NOT NULL,
    organiser TEXT NOT NULL,
    starts_at TEXT NOT NULL,
    ends_at TEXT NOT NULL,
    checked_in_at TEXT
  );
  CREATE INDEX IF NOT EXISTS bookings_by_room ON bookings (room_id, starts_at);
`;

/** SQLite, with typed rows. */
export class Database {
  readonly #sqlite: DatabaseSync;
  readonly #statements = new Map<string, StatementSync>();

  constructor(path: string) {
    this.#sqlite = new DatabaseSync(path);
    this.#sqlite.exec(SCHEMA);
  }

  all<Row>(sql: string, ...values: SQLInputValue[]): Row[] {
    return this.#prepared(sql).all(...values) as Row[];
  }

  first<Row>(sql: string, ...values: SQLInputValue[]): Row | undefined {
    return this.all<Row>(sql, ...values)[0];
  }

  page<Row>(sql: string, { limit, offset }: Paging, ...values: SQLInputValue[]): Page<Row> {
    const { total } = this.first<{ total: number }>(`SELECT count(*) AS total FROM (${sql})`, ...values)!;
    return { items: this.all<Row>(`${sql} LIMIT ? OFFSET ?`, ...values, limit, offset), total };
  }

  /** Gives the id of the row that it inserted, if it did. */
  run(sql: string, ...values: SQLInputValue[]): number {
    return Number(this.#prepared(sql).run(...values).lastInsertRowid);
  }

  /** Takes the write lock first, so that what the work reads still holds when another process shares the file. */
  transaction<Result>(work: () => Result): Result {
    this.#sqlite.exec("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.#sqlite.exec("COMMIT");
      return result;
    } catch (error) {
      this.#sqlite.exec("ROLLBACK");
      throw error;
    }
  }

  /**
   * Prepares each statement once, since one holds native memory until it is garbage collected. Pass values as `?`, and
   * never in the SQL's text, so that the statements stay few.
   */
  #prepared(sql: string): StatementSync {
    if (!this.#statements.has(sql)) this.#statements.set(sql, this.#sqlite.prepare(sql));
    return this.#statements.get(sql)!;
  }
}
