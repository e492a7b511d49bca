interface Client {
  once(event: "end", listener: () => void): unknown;
}

const endings = new WeakMap<Client, Set<() => void>>();

/** Calls back when a client is closed. All share one listener, since a client warns of more than ten. */
export function onEnd(client: Client, end: () => void): () => void {
  const ends = endings.get(client) ?? new Set();
  if (!endings.has(client)) client.once("end", () => endings.delete(client) && ends.forEach((end) => end()));
  endings.set(client, ends.add(end));
  return () => void ends.delete(end);
}
