import { createApp } from "@oribi/oribi";
import { fromOpenApi } from "@oribi/oribi/gateway";
import { mountMcp } from "@oribi/oribi/mcp";
import { rawClient } from "../mcp/support.ts";
import { recordingLogger } from "../support/serving.ts";

export const BASE = "http://service.test/api";
export const text = { type: "string" };
export const json = (schema) => ({ content: { "application/json": { schema } } });
export const documentOf = (paths, more = {}) => ({
  openapi: "3.1.0",
  info: { title: "Test", version: "1" },
  paths,
  ...more,
});

/** One operation, whose tool is `it_run`. */
export const only = (method, path, operation, more) =>
  documentOf({ [path]: { [method]: { tags: ["it"], operationId: "run", ...operation } } }, more);

/** A strict gateway to an in-process service, and the requests that reached that. */
export async function gatewayTo(
  document,
  { answer = () => Response.json({}), mcpOptions, appOptions, ...options } = {},
) {
  const [requests, logger] = [[], recordingLogger()];
  const fetch = (request) => (requests.push(request), answer(request));
  const controllers = await fromOpenApi(document, { baseUrl: BASE, fetch, logger, ...options });
  const app = createApp({ name: "gateway", version: "1", strict: true, logger, controllers, ...appOptions });
  mountMcp(app, { toolProxy: false, ...mcpOptions });
  const client = rawClient(app);
  /** The request that a call makes. */
  const sent = async (args, name = "it_run") => {
    const result = await client.call(name, args);
    if (result.isError) throw new Error(result.content[0].text);
    return requests.at(-1);
  };
  /** The text of a call's error. The service must not have been called. */
  const refused = async (args, name = "it_run") => {
    const [before, result] = [requests.length, await client.call(name, args)];
    if (!result.isError || requests.length > before) throw new Error(`${JSON.stringify(args)} was not refused`);
    return result.content[0].text;
  };
  const names = async () => (await client.tools()).map(({ name }) => name).sort();
  return { app, client, requests, sent, refused, names, logged: logger.lines };
}
