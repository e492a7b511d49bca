// deno-lint-ignore-file no-explicit-any
import { Base, Controller, Get, Post } from "@oribi/oribi";
import { mountMcp } from "@oribi/oribi/mcp";
import { rawClient } from "../mcp/support.ts";
import { appOf } from "../support/requests.ts";
import { documentsOf } from "./support.ts";

export const OBJECT = { kind: "value", schema: { type: "object", additionalProperties: {} } };

interface Setup {
  /** What the description says that the action returns. */
  returns?: object[];
  /** And what it says of other methods. */
  methods?: object;
  parent?: any;
  decorators?: any[];
  verb?: "get" | "post";
  [appOption: string]: unknown;
}

/** A strict app of one route at `/`, with its operation in OpenAPI and its tool. */
export function oneRoute(spec: any, action: (args: any, controller: Controller) => unknown, setup: Setup = {}) {
  const { returns = [OBJECT], methods, parent = Controller, decorators = [], verb = "post", ...options } = setup;
  const decorate = (target: any, context: any) => decorators.forEach((decorator) => decorator(target, context));
  const route: any = (verb === "get" ? Get : Post)("/", spec);
  @Base("/", { name: "things" })
  @decorate
  class Things extends parent {
    @route
    run(args: any) {
      return action(args, this as any);
    }
  }
  const description = { version: 1, controllers: { things: { methods: { run: { returns }, ...methods } } }, types: {} };
  const made = appOf([Things], { strict: true, description, ...options });
  mountMcp(made.app, { toolProxy: false });
  return {
    ...made,
    /** Sends a body of a type, or none. */
    post: (type?: string, body?: BodyInit, headers = {}) =>
      made.send("/", { method: "POST", body, headers: { ...type && { "content-type": type }, ...headers } }),
    accepting: (accept: string) => made.send("/", { method: verb.toUpperCase(), headers: { accept } }),
    operation: async () => (await documentsOf(made.app)).v31.paths["/"][verb],
    async callTool(args: object = {}) {
      const { result } = await rawClient(made.app).send("tools/call", { name: "things_run", arguments: args });
      return JSON.parse(result.content.at(-1).text);
    },
  };
}
