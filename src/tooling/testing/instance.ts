import { createApp } from "../../controller/mod.ts";
import { type AppOptions, type Controller, pipelineOf } from "../../core/mod.ts";

/**
 * A controller for a unit test: call its methods directly. No filter has run, so set the fields that they would.
 * `options` are those of `createApp`, and `services` need hold only what the test uses.
 */
export function testInstance<Instance extends Controller>(
  controller: new (context: never) => Instance,
  request: Request | string = "/",
  options: Partial<AppOptions> & { readonly services?: Partial<Instance["services"]> } = {},
): Instance {
  const app = createApp({ name: "test", version: "0.0.0", ...options, controllers: [controller] } as never);
  const given = typeof request === "string" ? new Request(new URL(request, "http://localhost")) : request;
  const context = pipelineOf(app).contextFor(given);
  context.action ??= app.table.controllers[0].actions[0];
  return new controller(context as never);
}
