import { setImmediate } from "node:timers";

type Handler<Connection> = (request: Request, connection: Connection) => Response | Promise<Response>;

/** Batching costs a timer, so it pauses for `UNBATCHED_RUN` requests after a batch smaller than this. */
const SMALLEST_BATCH = 5;
const UNBATCHED_RUN = 24;

/**
 * Starts the requests with a body that arrive in one turn of the event loop together. None of them could be answered at
 * once anyway, and code that runs back to back, with no system call between, stays in the processor's caches. The
 * `batching` benchmark measures the gain: see docs/performance.md.
 */
export function inBatches<Connection>(answer: Handler<Connection>): Handler<Connection> {
  let turn: Promise<void> | undefined;
  let waiting = 0;
  let unbatched = 0;

  const endOfTurn = (): Promise<void> =>
    new Promise((resolve) =>
      setImmediate(() => {
        unbatched = waiting < SMALLEST_BATCH ? UNBATCHED_RUN : 0;
        waiting = 0;
        turn = undefined;
        resolve();
      })
    );

  return (request, connection) => {
    const { method } = request;
    const hasBody = method === "POST" || method === "PUT" || method === "PATCH";
    if (!hasBody || unbatched-- > 0) return answer(request, connection);
    waiting++;
    return (turn ??= endOfTurn()).then(() => answer(request, connection));
  };
}
