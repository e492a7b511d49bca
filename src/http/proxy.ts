import ipaddr from "ipaddr.js";

/** Says whether to believe the proxy at an address, which is `hop` proxies away from the app. */
export type ProxyTrust = (address: string | undefined, hop: number) => boolean;

/** A request as the outermost trusted proxy saw it. */
export interface Forwarding {
  readonly address: string | undefined;
  readonly protocol?: string;
  readonly host?: string;
}

type Header = (name: string) => string | null;

/** Some proxies, such as Traefik, report the scheme of a WebSocket's URL. */
const PROTOCOLS = new Map<unknown, string>([["http", "http"], ["https", "https"], ["ws", "http"], ["wss", "https"]]);

export function proxyTrust(setting: number | readonly string[]): ProxyTrust {
  if (typeof setting === "number" && setting >= 0) return (_address, hop) => hop < setting;
  if (!Array.isArray(setting)) {
    throw new TypeError(`Cannot use ${setting} as trustProxy: give the number of proxies or a list of their addresses`);
  }
  const ranges = setting.map(parseRange);
  return (address) => {
    if (!address) return false;
    const parsed = ipaddr.process(address);
    return ranges.some(([network, bits]) => network.kind() === parsed.kind() && parsed.match(network, bits));
  };
}

/** Walks back from the peer for as long as each sender is trusted, since a client can write anything before that. */
export function resolveForwarding(
  peer: string | undefined,
  header: Header,
  trusts: ProxyTrust | undefined,
): Forwarding {
  let seen: Forwarding = { address: plainAddress(peer) };
  if (!trusts) return seen;
  for (const [hop, reported] of reportedHops(header).entries()) {
    if (!trusts(seen.address, hop)) break;
    const address = plainAddress(reported.address);
    seen = {
      address: address ?? seen.address,
      protocol: PROTOCOLS.get(reported.protocol?.toLowerCase()) ?? seen.protocol,
      host: isHost(reported.host) ? reported.host : seen.host,
    };
    if (!address) break;
  }
  return seen;
}

/** What each proxy reported, the nearest first. */
function reportedHops(header: Header): Forwarding[] {
  const nearestFirst = (name: string) => header(name)?.split(",").map((item) => item.trim()).reverse() ?? [];
  const [addresses, protocols, hosts] = ["for", "proto", "host"].map((part) => nearestFirst(`x-forwarded-${part}`));
  const length = Math.max(addresses.length, protocols.length, hosts.length);
  if (length > 0) {
    return Array.from(
      { length },
      (_, hop) => ({ address: addresses[hop], protocol: protocols[hop], host: hosts[hop] }),
    );
  }
  return nearestFirst("forwarded").map((element) => {
    const value = (key: string) => new RegExp(`(?:^|;)\\s*${key}="?([^";]*)`, "i").exec(element)?.[1];
    return { address: value("for"), protocol: value("proto"), host: value("host") };
  });
}

/** An address without brackets or port, and IPv4 as such even when it came over an IPv6 socket. */
function plainAddress(text: string | undefined): string | undefined {
  // Most are plain already, and the library takes as long as all the rest of a request's routing.
  if (text === undefined || /^((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.(?!$)|$)){4}$/.test(text)) return text;
  const address = text.replace(/^\[(.*)\](:\d+)?$/, "$1").replace(/^([\d.]+):\d+$/, "$1");
  return address && isAddress(address) ? ipaddr.process(address).toString() : undefined;
}

/** The library would also take the old short forms, and read `10/8` as 0.0.0.10/8. */
function isAddress(text: string): boolean {
  return ipaddr.IPv4.isValidFourPartDecimal(text) || ipaddr.IPv6.isValid(text);
}

function isHost(text: string | undefined): boolean {
  return text !== undefined && /^[\w.:[\]-]+$/.test(text) && URL.canParse(`http://${text}`);
}

function parseRange(text: string): [ipaddr.IPv4 | ipaddr.IPv6, number] {
  if (ipaddr.isValidCIDR(text) && isAddress(text.split("/")[0])) return ipaddr.parseCIDR(text);
  if (!isAddress(text)) {
    throw new TypeError(`Cannot use "${text}" in trustProxy: give an address, or a range such as "10.0.0.0/8"`);
  }
  const address = ipaddr.process(text);
  return [address, address.kind() === "ipv4" ? 32 : 128];
}
