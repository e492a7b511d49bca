import { type RecordFields, type Records, StoreFull } from "../core/mod.ts";
import type { Logger } from "../util/mod.ts";
import type { RedisClient } from "./changes.ts";
import type { Connection } from "./connection.ts";
import { onEnd } from "./endings.ts";

/** What records and queues use of a client. */
export interface RecordsClient extends Pick<RedisClient, "options" | "duplicate"> {
  eval(script: string, options: { keys: string[]; arguments: string[] }): Promise<unknown>;
  once(event: "end", listener: () => void): unknown;
}

// A record is a hash. KEYS[2] holds every id by its expiry, so that they can be counted, and is also the channel on
// which changes are told. ARGV[1] is the id, and ARGV[2] the life in milliseconds, or empty.
const PRELUDE = `
local time = redis.call('time')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local function renew()
  if ARGV[2] == '' or redis.call('pexpire', KEYS[1], ARGV[2]) == 0 then return end
  redis.call('zadd', KEYS[2], now + ARGV[2], ARGV[1])
  if redis.call('pttl', KEYS[2]) < tonumber(ARGV[2]) then redis.call('pexpire', KEYS[2], ARGV[2]) end
end`;
const READ = `${PRELUDE}
renew()
return redis.call('hget', KEYS[1], ARGV[3])`;
const SWAP = `${PRELUDE}
if (redis.call('hget', KEYS[1], 'state') or '') ~= ARGV[3] then return 'differs' end
if ARGV[3] == '' then
  redis.call('zremrangebyscore', KEYS[2], '-inf', now)
  if redis.call('zcard', KEYS[2]) >= tonumber(ARGV[4]) then return 'full' end
end
for at = 5, #ARGV, 3 do
  if ARGV[at] == 'set' then redis.call('hset', KEYS[1], ARGV[at + 1], ARGV[at + 2])
  else redis.call('hdel', KEYS[1], ARGV[at + 1]) end
end
renew()
redis.call('publish', KEYS[2], ARGV[1])
return 'written'`;
const DELETE = `
redis.call('del', KEYS[1])
redis.call('zrem', KEYS[2], ARGV[1])
redis.call('publish', KEYS[2], ARGV[1])`;

// Nothing is published when a record expires, and a connection can die without a sign.
const POLL_INTERVAL = 5000;

/** Records in Redis. Watching them takes one more connection, which closes with the client. */
export class RedisRecords implements Records {
  readonly #watchers = new Map<string, Set<() => void>>();
  #isListening = false;

  constructor(
    private readonly client: RecordsClient,
    private readonly connection: Connection,
    private readonly key: string,
    private readonly limit: number,
    private readonly logger: Logger,
  ) {}

  async swap(id: string, expected: string | undefined, fields: RecordFields, ttl?: number): Promise<boolean> {
    const changes = Object.entries(fields).flatMap((
      [name, text],
    ) => [text === null ? "delete" : "set", name, text ?? ""]);
    const reply = await this.#run(SWAP, id, ttl, expected ?? "", String(this.limit), ...changes);
    if (reply === "full") throw new StoreFull();
    return reply === "written";
  }

  async read(id: string, field: string, ttl?: number): Promise<string | undefined> {
    return await this.#run(READ, id, ttl, field) as string | null ?? undefined;
  }

  async delete(id: string): Promise<void> {
    await this.#run(DELETE, id, undefined);
  }

  watch(id: string, onChange: () => void): () => void {
    if (!this.#isListening && this.connection.client.isOpen) this.#listen();
    const watchers = this.#watchers.get(id) ?? new Set();
    this.#watchers.set(id, watchers.add(onChange));
    return () => void (watchers.delete(onChange) && watchers.size === 0 && this.#watchers.delete(id));
  }

  async #run(script: string, id: string, ttl: number | undefined, ...rest: string[]): Promise<unknown> {
    const options = { keys: [`${this.key}:${id}`, this.key], arguments: [id, String(ttl ?? ""), ...rest] };
    const send = async () => ({ reply: await this.client.eval(script, options) });
    return (await this.connection.ask(send, this.logger)).reply;
  }

  #listen(): void {
    this.#isListening = true;
    const tell = (id: string) => this.#watchers.get(id)?.forEach((onChange) => onChange());
    const tellAll = () => this.#watchers.keys().forEach(tell);
    // `socketTimeout` closes a connection that is quiet, as this one is between changes.
    const subscriber = this.client.duplicate({ socket: { ...this.client.options?.socket, socketTimeout: undefined } });
    // The commands that fail report the outage.
    subscriber.on("error", () => {});
    subscriber.on("ready", () => void subscriber.subscribe(this.key, tell).then(tellAll, () => {}));
    subscriber.connect().catch(() => {});
    const timer = setInterval(tellAll, POLL_INTERVAL);
    onEnd(this.client, () => {
      this.#isListening = false;
      clearInterval(timer);
      if (subscriber.isOpen) subscriber.destroy();
    });
  }
}
