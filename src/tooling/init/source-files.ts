/** The code of a new project, by path. */
export function sourceFiles(name: string): Record<string, string> {
  return {
    "main.ts": MAIN,
    "settings.ts": SETTINGS,
    "app.ts": app(name),
    "controllers/application.ts": APPLICATION,
    "controllers/notes.ts": NOTES,
    "specs/notes.test.ts": SPEC,
  };
}

const MAIN = `import { runCli } from "@oribi/oribi/cli";
import { requestId, requestLog, securityHeaders } from "@oribi/oribi/middleware";
import { buildApp } from "./app.ts";
import { settings } from "./settings.ts";

const app = buildApp({ ...settings, middleware: [requestId(), requestLog(), securityHeaders()] });

await runCli(app, { onListen: (url) => console.log(\`Docs at \${url}/docs, MCP at \${url}/mcp\`) });
`;

const SETTINGS = `import { env } from "node:process";

// runCli reads HOST and PORT itself.
export const settings = {
  apiKey: env.API_KEY,
  publicUrl: env.PUBLIC_URL,
  development: env.NODE_ENV === "development",
};
`;

const app = (name: string): string =>
  `import { type App, type AppOptions, createApp } from "@oribi/oribi";
import { mountMcp } from "@oribi/oribi/mcp";
import { mountOpenApi } from "@oribi/oribi/openapi";
import { Notes } from "./controllers/notes.ts";

export function buildApp({ apiKey, ...options }: { apiKey?: string } & Partial<AppOptions>): App {
  const app = createApp({
    name: "${name}",
    version: "0.1.0",
    strict: true,
    description: new URL("./mcp.yml", import.meta.url),
    controllers: [Notes],
    services: { apiKey, notes: new Map() },
    ...options,
  });
  mountOpenApi(app, { description: "To change something, press **Authorize** and enter the key from the .env file." });
  mountMcp(app);
  return app;
}
`;

const APPLICATION = `import { createHash, timingSafeEqual } from "node:crypto";
import { Controller, HttpError } from "@oribi/oribi";
import { apiKey, Authenticate, type VerifyContext } from "@oribi/oribi/auth";
import type { Note } from "./notes.ts";

export interface Services {
  apiKey: string | undefined;
  /** Kept in memory. Put your database here. */
  notes: Map<string, Note>;
}

const digest = (text: string): Uint8Array => createHash("sha256").update(text).digest();

const key = apiKey({
  header: "X-API-Key",
  verify(sent, { services }: VerifyContext<Services>) {
    if (!services.apiKey) throw new HttpError(503, "The server has no API_KEY");
    return timingSafeEqual(digest(sent), digest(services.apiKey)) && { id: "owner" };
  },
});

/** What every controller shares. An action needs the API key unless it is marked as public. */
@Authenticate(key)
export abstract class Application extends Controller<Services> {}
`;

const NOTES = `import { type Args, Base, Delete, Get, HttpError, Post, t } from "@oribi/oribi";
import { Public } from "@oribi/oribi/auth";
import { Application } from "./application.ts";

/** Something to remember. */
export interface Note {
  id: string;
  text: string;
}

const one = { errors: [404] };
const text = t.String({ minLength: 1, maxLength: 1000, examples: ["Water the plants"] });
const newNote = { body: t.Object({ text }), status: 201 };

/** Short notes. */
@Base("/notes")
export class Notes extends Application {
  /** Lists the notes, the oldest first. */
  @Get("/")
  @Public()
  index(): Note[] {
    return [...this.services.notes.values()];
  }

  /** Shows one note. */
  @Get("/:id", one)
  @Public()
  show({ id }: { id: string }): Note {
    const note = this.services.notes.get(id);
    if (!note) throw new HttpError(404, "There is no such note");
    return note;
  }

  /** Adds a note. */
  @Post("/", newNote)
  create({ body }: Args<typeof newNote>): Note {
    const note = { id: crypto.randomUUID(), text: body.text };
    this.services.notes.set(note.id, note);
    return note;
  }

  /** Deletes a note. */
  @Delete("/:id", one)
  destroy({ id }: { id: string }): void {
    this.services.notes.delete(this.show({ id }).id);
  }
}
`;

const SPEC = `import assert from "node:assert/strict";
import { test } from "node:test";
import { mcpClient, testClient } from "@oribi/oribi/testing";
import { buildApp } from "../app.ts";
import { Notes } from "../controllers/notes.ts";

const apiKey = "key-for-specs";
const headers = { "X-API-Key": apiKey };

test("a note can be added and read back", async () => {
  const notes = testClient(buildApp({ apiKey }), { headers }).of(Notes);
  const { id } = await notes.create({ body: { text: "Water the plants" } });
  assert.deepEqual(await notes.show({ id }), { id, text: "Water the plants" });
});

test("a write needs the API key", async () => {
  const response = await testClient(buildApp({ apiKey })).post("/notes", { json: { text: "Hello" } });
  assert.equal(response.status, 401);
});

test("an agent uses the same routes", async () => {
  const app = buildApp({ apiKey });
  await mcpClient(app, { headers }).callTool("notes_create", { body: { text: "From an agent" } });
  const [note] = await testClient(app).of(Notes).index();
  assert.equal(note.text, "From an agent");
});
`;
