import { createServer } from "node:http";
import { exportJWK, generateKeyPair } from "jose";
import Provider from "oidc-provider";
import { keepingProvider } from "../support/oauth-client.ts";

/** The real oidc-provider on loopback, with registration, resource indicators, JWT access tokens and refresh tokens. */
export async function startProvider(t, scopes) {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  t.after(() => {
    server.closeAllConnections();
    return new Promise((resolve) => server.close(resolve));
  });
  const url = `http://127.0.0.1:${server.address().port}`;
  const { privateKey } = await generateKeyPair("ES256", { extractable: true });
  const provider = new Provider(url, {
    jwks: { keys: [await exportJWK(privateKey)] },
    cookies: { keys: [crypto.randomUUID()] },
    scopes: ["openid", ...scopes],
    clientDefaults: { id_token_signed_response_alg: "ES256" },
    // A client registers with the first scope that it is told of, and would be held to that when it steps up.
    extraClientMetadata: {
      properties: ["scope"],
      validator: (_context, _key, _value, client) => void delete client.scope,
    },
    findAccount: (_context, accountId) => ({ accountId, claims: () => ({ sub: accountId }) }),
    issueRefreshToken: () => true,
    expiresWithSession: () => false,
    ttl: { AccessToken: 3600, Grant: 3600, Interaction: 3600, RefreshToken: 3600, Session: 3600 },
    features: {
      devInteractions: { enabled: false },
      registration: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: () => ({
          scope: scopes.join(" "),
          accessTokenFormat: "jwt",
          jwt: { sign: { alg: "ES256" } },
        }),
      },
    },
  });

  /** What users have agreed to, and the grants that clients have used. */
  const steps = [];
  provider.on("grant.success", ({ oidc }) => steps.push(oidc.params.grant_type));

  /** In place of the sign-in page: the user agrees to whatever is asked. */
  async function agree(request, response) {
    const { params: { client_id: clientId, resource, scope } } = await provider.interactionDetails(request, response);
    steps.push(`agree to ${scope}`);
    const grant = new provider.Grant({ accountId: "user-1", clientId });
    grant.addOIDCScope(scope);
    grant.addResourceScope(resource, scope);
    const result = { login: { accountId: "user-1" }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  }

  const answer = provider.callback();
  server.on(
    "request",
    (request, response) => (request.url.startsWith("/interaction/") ? agree : answer)(request, response),
  );
  return { url, steps };
}

/** What a desktop app keeps. Its browser follows redirects as far as the callback, which nothing needs to serve. */
export function desktopApp() {
  const provider = keepingProvider();
  const { kept, redirectUrl } = provider;
  return {
    ...provider,
    clientMetadata: {
      application_type: "native",
      redirect_uris: [redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      token_endpoint_auth_method: "none",
    },
    async redirectToAuthorization(url) {
      const cookies = [];
      while (!url.href.startsWith(redirectUrl)) {
        const response = await fetch(url, { redirect: "manual", headers: { cookie: cookies.join("; ") } });
        const page = await response.text();
        if (!response.headers.has("location")) throw new Error(`Sign-in stopped at ${url}: ${page}`);
        cookies.unshift(...response.headers.getSetCookie().map((cookie) => cookie.split(";")[0]));
        url = new URL(response.headers.get("location"), url);
      }
      kept.callback = url.searchParams;
    },
  };
}
