import type { AnyElysia } from "elysia";

/** The client's address, for each request that the bridge made. */
export type Addresses = WeakMap<Request, string>;

/** Has `server.requestIP(request)` answer in hooks for a tool call too. The server knows only requests that it read. */
export function revealAddresses(elysia: AnyElysia): Addresses {
  const addresses: Addresses = new WeakMap();
  const app = elysia as unknown as { getServer(): AnyElysia["server"] };
  const getServer = app.getServer.bind(app);
  app.getServer = () => {
    const server = getServer();
    const requestIP = (request: Request) => {
      const address = addresses.get(request);
      return address
        ? { address, family: address.includes(":") ? "IPv6" : "IPv4", port: 0 }
        : server!.requestIP(request);
    };
    return server && new Proxy(server, {
      get(_, key) {
        const member = key === "requestIP" ? requestIP : Reflect.get(server, key);
        // The server's methods are native, and refuse a proxy as `this`.
        return typeof member === "function" ? member.bind(server) : member;
      },
    });
  };
  return addresses;
}
