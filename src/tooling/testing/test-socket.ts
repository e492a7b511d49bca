import { ManagedSocket, type Opener } from "../../runtime/mod.ts";

type Message = string | ArrayBuffer;

/** The client's end of a WebSocket. */
export interface TestSocket {
  /** The headers of the 101 response. */
  readonly headers: Headers;
  /** Resolves when either side has closed. */
  readonly closed: Promise<{ code: number; reason: string }>;
  /** Sends a message. */
  send(data: string | ArrayBuffer | ArrayBufferView): void;
  /** The next message, however long ago it came. It rejects if the socket closes first. */
  receive(): Promise<string | ArrayBuffer>;
  /** Closes the socket, and resolves once the app has heard of it. */
  close(code?: number, reason?: string): Promise<void>;
}

/** Joins the app's socket to a client's. Messages cross in a later task, as they would over a network. */
export function connect(headers: Headers, open: Opener): TestSocket {
  const closed = Promise.withResolvers<{ code: number; reason: string }>();
  const inbox = new TransformStream<Message, Message>();
  const [writer, reader] = [inbox.writable.getWriter(), inbox.readable.getReader()];

  const close = (code: number, reason: string): void =>
    void setTimeout(() => {
      client.ended(code, reason);
      server.ended(code, reason);
    });
  const wireTo = (peer: () => ManagedSocket) => ({
    send(data: Message | ArrayBufferView): void {
      const message = copyOf(data);
      setTimeout(() => peer().received(message));
    },
    close,
    bufferedAmount: () => 0,
  });

  const client = new ManagedSocket(wireTo(() => server), closed.reject);
  client.onmessage = ({ data }) => writer.write(data);
  client.onclose = ({ code, reason }) => {
    closed.resolve({ code, reason });
    return writer.close();
  };
  const server: ManagedSocket = open(wireTo(() => client));

  return {
    headers,
    closed: server.closed.then(() => closed.promise),
    send: (data) => client.send(data),
    async receive(): Promise<Message> {
      const { done, value } = await reader.read();
      if (done) throw new Error(`Cannot receive a message: the socket closed with code ${(await closed.promise).code}`);
      return value;
    },
    async close(code, reason): Promise<void> {
      client.close(code, reason);
      await server.closed;
    },
  };
}

function copyOf(data: Message | ArrayBufferView): Message {
  if (!ArrayBuffer.isView(data)) return data.slice(0);
  return new Uint8Array(data.buffer, data.byteOffset, data.byteLength).slice().buffer;
}
