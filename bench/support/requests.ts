import { assert } from "../../tests/assert.ts";
import { API_KEY, ORIGIN, rows, SECURITY_HEADERS } from "../servers/work.ts";

export interface Wire {
  readonly method: string;
  readonly path: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string;
}

/** A request to time, with what shows that a server really does the work. */
export interface Workload extends Wire {
  readonly status: number;
  readonly answer: object;
  /** The same request with a value that its schema refuses. */
  readonly invalid?: Partial<Wire>;
}

const key = { "x-api-key": API_KEY };
const json = { ...key, "content-type": "application/json" };
const item = { id: 42, name: "Item 42", view: "full" };
const newItem = { name: "Kettle", price: 24.5, tags: ["kitchen", "steel"] };

export const get: Workload = {
  method: "GET",
  path: "/items/42?view=full",
  headers: key,
  status: 200,
  answer: item,
  invalid: { path: "/items/abc?view=full" },
};

export const post: Workload = {
  method: "POST",
  path: "/items",
  headers: json,
  body: JSON.stringify(newItem),
  status: 201,
  answer: { id: 1, ...newItem },
  invalid: { body: JSON.stringify({ ...newItem, price: "free" }) },
};

export const list: Workload = { method: "GET", path: "/items", headers: key, status: 200, answer: rows };

export const bulk: Workload = {
  ...post,
  path: "/items/bulk",
  body: JSON.stringify(Array(1000).fill(newItem)),
  status: 200,
  answer: { count: 1000 },
  invalid: { body: JSON.stringify([newItem, { ...newItem, price: "free" }]) },
};

/** The request as a web page sends it, which a deployed server answers with all of its headers. */
export function fromPage(workload: Workload): Workload {
  return { ...workload, headers: { ...workload.headers, origin: ORIGIN } };
}

/** A JSON-RPC request as a client of that protocol version sends it. */
export function rpc(
  version: string,
  method: string,
  params: { name?: string; arguments?: object; cursor?: string } = {},
): Wire {
  const modern = version >= "2026";
  const _meta = {
    "io.modelcontextprotocol/protocolVersion": version,
    "io.modelcontextprotocol/clientCapabilities": {},
  };
  return {
    method: "POST",
    path: "/mcp",
    headers: {
      ...json,
      accept: "application/json, text/event-stream",
      "mcp-protocol-version": version,
      ...modern && { "mcp-method": method },
      ...modern && params.name && { "mcp-name": params.name },
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method, params: { ...params, ...modern && { _meta } } }),
  };
}

export function toolCall(version: string, proxy?: string): Workload {
  const call = (id: unknown): Wire => {
    const direct = { name: "items_show", arguments: { id, view: "full" } };
    return rpc(version, "tools/call", proxy ? { name: proxy, arguments: direct } : direct);
  };
  return { ...call(42), status: 200, answer: { status: 200, body: item }, invalid: call("abc") };
}

export function send(url: string, { path, ...init }: Wire): Promise<Response> {
  return fetch(url + path, init);
}

/** Throws unless the server gives the right answer, and refuses both a wrong key and an invalid value. */
export async function verify(url: string, workload: Workload): Promise<void> {
  const response = await send(url, workload);
  const answer = JSON.parse((await response.text()).replace(/^data: /, ""));
  assert.equal(response.status, workload.status);
  assert.deepEqual(answer.result?.structuredContent ?? answer, workload.answer);
  if (answer.result) assert.deepEqual(JSON.parse(answer.result.content[0].text), workload.answer);

  if (workload.headers.origin) {
    const expected = { ...SECURITY_HEADERS, "access-control-allow-origin": ORIGIN };
    for (const [name, value] of Object.entries(expected)) assert.equal(response.headers.get(name), value);
    assert.ok(response.headers.has("x-request-id"));
  }

  for (
    const change of [...workload.invalid ? [workload.invalid] : [], {
      headers: { ...workload.headers, "x-api-key": "wrong" },
    }]
  ) {
    const refusal = await send(url, { ...workload, ...change });
    const text = await refusal.text();
    const refused = refusal.ok ? /"isError":true|"error":\{/.test(text) : refusal.status < 500;
    assert.ok(refused, `${url} did not refuse ${JSON.stringify(change)}: ${refusal.status} ${text}`);
  }
}
