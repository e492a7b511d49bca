/** Thrown when a typed call or a WebSocket is refused. */
export class ResponseError extends Error {
  /** The class's name. */
  override readonly name: string = "ResponseError";
  /** The response's status. */
  readonly status: number;
  /** The response's headers. */
  readonly headers: Headers;
  /** The response's body, parsed if it is JSON. */
  readonly body: unknown;

  /** The test client makes these. */
  constructor(what: string, response: Response, body: unknown) {
    super(`${what} answered ${response.status}${body === undefined ? "" : `: ${JSON.stringify(body)}`}`);
    this.status = response.status;
    this.headers = response.headers;
    this.body = body;
  }
}

/** JSON parsed, other text as it is, and `undefined` for no body. */
export async function readBody(response: Response): Promise<unknown> {
  const text = await response.text();
  const type = response.headers.get("content-type");
  if (text === "") return type ? text : undefined;
  return /[/+]json\s*(;|$)/i.test(type ?? "") ? JSON.parse(text) : text;
}
