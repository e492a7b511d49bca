import { NotFound } from "../errors.ts";
import type { Equipment, NewRoom, Page, Paging, Room } from "../models.ts";
import type { Database } from "./database.ts";

type Row = Omit<Room, "equipment"> & { equipment: string };
type Search = Paging & { building?: string; seats?: number; equipment?: Equipment[] };

const toRoom = (row: Row): Room => ({ ...row, equipment: JSON.parse(row.equipment) });

export class RoomStore {
  constructor(private readonly db: Database) {}

  search({ building, seats = 0, equipment = [], ...paging }: Search): Page<Room> {
    const sql = `SELECT * FROM rooms WHERE building = coalesce(?, building) COLLATE NOCASE AND capacity >= ?
      AND NOT EXISTS (SELECT value FROM json_each(?) EXCEPT SELECT value FROM json_each(equipment)) ORDER BY id`;
    const { items, total } = this.db.page<Row>(sql, paging, building || null, seats, JSON.stringify(equipment));
    return { items: items.map(toRoom), total };
  }

  find(id: number): Room {
    const row = this.db.first<Row>("SELECT * FROM rooms WHERE id = ?", id);
    if (!row) throw new NotFound(`There is no room ${id}`);
    return toRoom(row);
  }

  add({ name, building, capacity, equipment }: NewRoom): Room {
    const sql = "INSERT INTO rooms (name, building, capacity, equipment) VALUES (?, ?, ?, ?)";
    return this.find(this.db.run(sql, name, building, capacity, JSON.stringify(equipment)));
  }

  update(id: number, changes: Partial<NewRoom>): Room {
    return this.db.transaction(() => {
      const { name, building, capacity, equipment } = { ...this.find(id), ...changes };
      const sql = "UPDATE rooms SET name = ?, building = ?, capacity = ?, equipment = ? WHERE id = ?";
      this.db.run(sql, name, building, capacity, JSON.stringify(equipment), id);
      return this.find(id);
    });
  }

  photo(id: number): Blob {
    const sql = "SELECT type, bytes FROM photos WHERE room_id = ?";
    const row = this.db.first<{ type: string; bytes: Uint8Array<ArrayBuffer> }>(sql, this.find(id).id);
    if (!row) throw new NotFound(`Room ${id} has no photo`);
    return new Blob([row.bytes], { type: row.type });
  }

  setPhoto(id: number, type: string, bytes: Uint8Array): void {
    this.db.run("REPLACE INTO photos VALUES (?, ?, ?)", this.find(id).id, type, bytes);
  }

  /** What a piece of equipment was last told, or null. */
  setting(id: number, equipment: Equipment): unknown {
    const sql = "SELECT value FROM settings WHERE room_id = ? AND equipment = ?";
    return JSON.parse(this.db.first<{ value: string }>(sql, id, equipment)?.value ?? "null");
  }

  set(id: number, equipment: Equipment, value: unknown): void {
    this.db.run("REPLACE INTO settings VALUES (?, ?, ?)", id, equipment, JSON.stringify(value));
  }
}
