import { Buffer } from "node:buffer";
import { once } from "node:events";
import { connect, type Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { HANDSHAKE } from "../tests/runtime/raw.ts";
import type { Runtime } from "../tests/support/runtimes.ts";
import { inRounds, type Plan } from "./support/plan.ts";
import { median, printTable } from "./support/report.ts";
import { rpc, type Wire } from "./support/requests.ts";
import { startServer, withServer } from "./support/server.ts";
import { loadMixed } from "./support/wrk.ts";

const MAX_ROUNDS = 3;
// Less than these is noise, and would make a ratio of anything.
const LEAST = { ms: 20, mib: 2 };

interface Answer {
  readonly status: string;
  readonly ms: number;
}

interface Input {
  readonly name: string;
  /** The smaller of its two sizes. */
  readonly size: number;
  readonly server?: string;
  /** True if the time to report is how long `send` waited, and not the server's processor time. */
  readonly timesWait?: boolean;
  send(url: string, size: number): Promise<Answer>;
}

const JSON_TYPE = "application/json";
const get = (path: string, headers = {}): Wire => ({ method: "GET", path, headers });
const post = (path: string, type: string, body: string): Wire => ({
  method: "POST",
  path,
  headers: { "content-type": type },
  body,
});

/** An input that is one request. */
function request(name: string, size: number, wireOf: (size: number) => Wire): Input {
  return { name, size, send: (url, size) => exchange(url, wireOf(size)) };
}

const INPUTS: Input[] = [
  request("One-byte chunks of JSON-RPC", 3000, (size) => {
    const wire = rpc("2025-06-18", "ping");
    return inOneByteChunks({ ...wire, body: wire.body!.padEnd(size) });
  }),
  request("One-byte chunks of multipart", 3000, (size) => {
    const body = `--cut\r\nContent-Disposition: form-data; name="a"\r\n\r\n${"x".repeat(size)}\r\n--cut--\r\n`;
    return inOneByteChunks(post("/any", "multipart/form-data; boundary=cut", body));
  }),
  {
    name: "Connections that state 10 MB and send a byte",
    size: 10,
    async send(url, size) {
      const headers = { "content-type": JSON_TYPE, "content-length": "10000000" };
      for (let count = 0; count < size; count++) open(url, { method: "POST", path: "/any", headers, body: "{" });
      await sleep(500);
      return await exchange(url, get("/text/1"));
    },
  },
  request(
    "Spaces in Accept-Encoding",
    6000,
    (size) => get("/text/1", { "accept-encoding": `gzip${" ".repeat(size)}br` }),
  ),
  request(
    "Spaces in Sec-WebSocket-Protocol",
    6000,
    (size) => get("/socket", { ...HANDSHAKE, "sec-websocket-protocol": `a,b${" ".repeat(size)}c` }),
  ),
  request(
    "Bytes of a Record's key, over 100 bad items",
    100_000,
    (size) => post("/record", JSON_TYPE, JSON.stringify({ ["k".repeat(size)]: Array(100).fill("bad") })),
  ),
  request("Bytes of a listen's id, with 100 URIs", 900_000, (size) => {
    const wire = rpc("2026-07-28", "subscriptions/listen");
    const message = { ...JSON.parse(wire.body!), id: "i".repeat(size) };
    message.params.notifications = {
      resourceSubscriptions: Array.from({ length: 100 }, (_, at) => `app://text/${at}`),
    };
    return { ...wire, body: JSON.stringify(message) };
  }),
  request("Reads of a 3 MB resource in one batch", 10, (size) => {
    const read = (id: number) => ({
      jsonrpc: "2.0",
      id,
      method: "resources/read",
      params: { uri: "app://text/3000000" },
    });
    return { ...rpc("2025-03-26", ""), body: JSON.stringify(Array.from({ length: size }, (_, id) => read(id))) };
  }),
  request("Unknown tool arguments", 70_000, (size) => {
    const unknown = Object.fromEntries(Array.from({ length: size }, (_, at) => [`a${at}`, 1]));
    return rpc("2026-07-28", "tools/call", { name: "inputs_text", arguments: unknown });
  }),
  request(
    "Commas in a form's list of at most 10",
    500_000,
    (size) => post("/list", "application/x-www-form-urlencoded", `items=${",".repeat(size)}`),
  ),
  request("Bytes of YAML", 400_000, (size) => post("/any", "application/yaml", "- a\n".repeat(size / 4))),
  request("Levels of a recursive union above a bad leaf", 12, (size) => {
    let tree: object = { kind: "b", words: [...Array(200_000).fill("good"), 0], next: null };
    for (let level = 0; level < size; level++) tree = { kind: "b", words: [], next: tree };
    return post("/tree", JSON_TYPE, JSON.stringify(tree));
  }),
  {
    name: "Chunks of a generator, timing another request",
    size: 100_000,
    timesWait: true,
    async send(url, size) {
      const stream = exchange(url, get(`/lines/${size}`));
      await sleep(20);
      return (await Promise.all([exchange(url, get("/text/1")), stream]))[0];
    },
  },
  {
    name: "GETs of the example, which reads SQLite",
    size: 38_400,
    server: "rooms",
    async send(url, size) {
      const wire = get("/rooms/1", rpc("2025-06-18", "").headers);
      await loadMixed(url, [wire], size);
      return await exchange(url, wire);
    },
  },
];

export async function benchCostlyInput({ runtimes, rounds }: Plan): Promise<void> {
  for (const runtime of runtimes) {
    const rows = [];
    for (const input of INPUTS) {
      const sizes = [input.size, 10 * input.size];
      const samples = await inRounds(sizes, Math.min(rounds, MAX_ROUNDS), (size) => measure(runtime, input, size));
      const columns = (kind: "ms" | "mib") => {
        const [small, large] = samples.map((list) => median(list.map((sample) => sample[kind])));
        const ratio = Math.max(large, LEAST[kind]) / Math.max(small, LEAST[kind]);
        return [`${small.toFixed(0)}, ${large.toFixed(0)}`, `${ratio.toFixed(1)}×`];
      };
      const [[ms, timeRatio], [mib, memoryRatio]] = [columns("ms"), columns("mib")];
      rows.push({
        "Input": input.name,
        "Sizes": sizes.join(", "),
        "Status": samples.map(([{ status }]) => status).join(", "),
        "ms": ms,
        "Time ratio": timeRatio,
        "MiB added": mib,
        "Memory ratio": memoryRatio,
      });
    }
    printTable(`Costly input at one size and at ten times it, on ${runtime}`, rows);
  }
}

/** Each sample has a fresh server, since a process's peak memory never goes down. */
function measure(runtime: Runtime, input: Input, size: number): Promise<Answer & { mib: number }> {
  return withServer(startServer(runtime, input.server ?? "costly-input"), async ({ url, memory, cpuTime }) => {
    await input.send(url, Math.ceil(input.size / 100));
    const [mibBefore, msBefore] = [memory("VmRSS"), cpuTime()];
    const { status, ms } = await input.send(url, size);
    return { status, ms: input.timesWait ? ms : cpuTime() - msBefore, mib: memory("VmHWM") - mibBefore };
  });
}

function inOneByteChunks(wire: Wire): Wire {
  const body = `${wire.body!.replace(/./gs, "1\r\n$&\r\n")}0\r\n\r\n`;
  return { ...wire, headers: { ...wire.headers, "transfer-encoding": "chunked" }, body };
}

/** Writes a request on a socket of its own, since `fetch` would tidy it up. The socket ends with its server. */
function open(url: string, { method, path, headers, body = "" }: Wire): Socket {
  const { host, port } = new URL(url);
  const length = !body || "transfer-encoding" in headers ? {} : { "content-length": Buffer.byteLength(body) };
  const fields = Object.entries({ host, connection: "close", ...length, ...headers }).map((pair) => pair.join(": "));
  const socket = connect(Number(port), "127.0.0.1").on("error", () => {});
  socket.write([`${method} ${path} HTTP/1.1`, ...fields, "", body].join("\r\n"));
  return socket;
}

/** Times a request until its answer ends, or for one that stays open until it starts. */
async function exchange(url: string, wire: Wire): Promise<Answer> {
  const start = performance.now();
  const socket = open(url, wire);
  // A server that neither answers nor closes must not hang the benchmark.
  socket.setTimeout(60_000, () => socket.destroy());
  const closed = new Promise<[]>((resolve) => socket.on("close", () => resolve([])));
  const [first = ""] = await Promise.race([once(socket, "data").catch(() => []), closed]);
  const head = String(first);
  socket.resume();
  if ("upgrade" in wire.headers || wire.headers["mcp-method"] === "subscriptions/listen") {
    const ms = performance.now() - start;
    await sleep(200);
    return { status: statusOf(head), ms };
  }
  await closed;
  return { status: statusOf(head), ms: performance.now() - start };
}

/** The HTTP status, and for an MCP message that failed, how. */
function statusOf(head: string): string {
  const failure = /"error":\{"code":(-\d+)|"(isError)":true/.exec(head);
  return [head.slice(9, 12) || "reset", failure?.[1] ?? failure?.[2]].filter(Boolean).join(" ");
}
