/** The part of an MCP client's OAuth provider that keeps what it is given, in `kept`. */
export function keepingProvider() {
  const kept = {};
  return {
    kept,
    redirectUrl: "http://127.0.0.1/callback",
    clientInformation: () => kept.client,
    saveClientInformation: (client) => void (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
  };
}
