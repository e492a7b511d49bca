export type { Config } from "../src/tooling/preview/config.ts";

export type Data = Record<string, unknown>;

export interface Schema {
  readonly type?: string | readonly string[];
  readonly format?: string;
  readonly title?: string;
  readonly const?: unknown;
  readonly oneOf?: readonly Schema[];
  readonly description?: string;
  readonly default?: unknown;
  readonly examples?: readonly unknown[];
  readonly enum?: readonly unknown[];
  readonly minimum?: number;
  readonly maximum?: number;
  readonly anyOf?: readonly Schema[];
  readonly items?: Schema;
  readonly properties?: Readonly<Record<string, Schema>>;
  readonly required?: readonly string[];
  readonly "x-mcp-header"?: string;
}

export interface Tool {
  readonly name: string;
  readonly title?: string;
  readonly description?: string;
  readonly inputSchema: Schema;
  readonly annotations?: { readonly readOnlyHint?: boolean };
  readonly _meta?: { readonly ui?: { readonly resourceUri?: string; readonly visibility?: readonly string[] } };
}

/** Anything that the console can run. A prompt's arguments and a resource's variables are its `inputSchema`. */
export interface Item extends Tool {
  readonly kind: "tool" | "prompt" | "resource";
  /** A resource's URI or template. */
  readonly uri?: string;
  /** What a model or its client is told of it. */
  readonly seen: string;
}

export interface ToolResult {
  readonly content?: readonly { readonly text?: string }[];
  readonly structuredContent?: Data;
  readonly isError?: boolean;
}

export interface Card {
  readonly html: string;
  readonly meta: { readonly csp?: Data; readonly permissions?: Data; readonly prefersBorder?: boolean };
}

/** A tool call and its outcome: what a card is shown for. */
export interface Call {
  readonly tool: Item;
  readonly input: Data;
  readonly result: ToolResult;
}

export interface Message {
  readonly jsonrpc?: string;
  readonly id?: string | number;
  readonly method?: string;
  readonly params?: Data;
  readonly result?: Data;
  readonly error?: { readonly code: number; readonly message: string };
}

/** What the sandbox frame reports about its card: errors, blocked requests and progress. */
export type Report =
  | { readonly kind: "blocked"; readonly url: string; readonly directive: string }
  | { readonly kind: "threw" | "missing"; readonly text: string }
  | { readonly kind: "loaded" | "delivered" };

/** A component: an element, and whatever methods update it. */
export interface Widget {
  readonly element: HTMLElement;
}
