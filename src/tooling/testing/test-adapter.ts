import { type Opener, SocketAdapter } from "../../runtime/mod.ts";
import { connect, type TestSocket } from "./test-socket.ts";

/** One in-process connection. An upgrade leaves its socket here. */
export interface Connection {
  readonly address: string;
  socket?: TestSocket;
}

/** An adapter without a network. Aborting a request's signal is how its client leaves. */
export class TestAdapter extends SocketAdapter<Connection> {
  readonly loopback = false;

  protected addressOf(_request: Request, { address }: Connection): string {
    return address;
  }

  protected watchDisconnect({ signal }: Request, _connection: Connection, onDisconnect: () => void): void {
    if (signal.aborted) onDisconnect();
    else signal.addEventListener("abort", onDisconnect);
  }

  protected accept(_request: Request, connection: Connection, headers: Headers, open: Opener): Response {
    connection.socket = connect(headers, open);
    return new Response(null, { status: 101, headers });
  }
}
