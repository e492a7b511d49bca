import { createApp } from "../../controller/mod.ts";
import { type AppOptions, type Caller, type Controller, pipelineOf } from "../../core/mod.ts";

/**
 * A controller for a unit test: call its methods directly. No filter has run, so set the fields that they would.
 * `options` are those of `createApp`, and `services` need hold only what the test uses. `caller` is who `callerOf` gives.
 */
export function testInstance<Instance extends Controller>(
  controller: new (context: never) => Instance,
  request: Request | string = "/",
  { caller, ...options }: Partial<AppOptions> & {
    readonly services?: Partial<Instance["services"]>;
    readonly caller?: Caller | (Caller & Readonly<Record<string, unknown>>);
  } = {},
): Instance {
  // With a session, since a controller under `sessionAuth` cannot be set up without one.
  const usual = { name: "test", version: "0.0.0", session: { secrets: [crypto.randomUUID()] } };
  const app = createApp({ ...usual, ...options, controllers: [controller] } as never);
  const given = typeof request === "string" ? new Request(new URL(request, "http://localhost")) : request;
  const context = pipelineOf(app).contextFor(given);
  context.action ??= app.table.controllers[0].actions[0];
  context.caller = caller;
  return new controller(context as never);
}
