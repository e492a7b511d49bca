import { discardBody, essenceOf, splitList } from "../http/mod.ts";
import { Invalid, Pending, schemaOf, TextReader } from "../schema/mod.ts";
import type { MaybePromise } from "../util/mod.ts";
import type { Context } from "./context.ts";
import { isOneOf } from "./media-types.ts";
import { type AnyResponse, TextResponse } from "./response.ts";
import type { Settings } from "./settings.ts";
import type { ActionInfo } from "./table.ts";

/** Gives the response back, or throws if it is a success without what the route declares. */
export type ResultCheck = (context: Context, response: AnyResponse) => MaybePromise<AnyResponse>;

/** Plans the check of a route's `produces` and `responseHeaders`, if it has either. */
export function planResultCheck(action: ActionInfo, { limits, strict }: Settings): ResultCheck | undefined {
  const { produces, responseHeaders = {} } = action;
  const readers = Object.entries(responseHeaders).map(([name, declared]) => {
    const schema = schemaOf(declared, strict);
    return { name, reader: new TextReader(schema, limits.jsonDepth), required: schema.required };
  });
  if (!produces && readers.length === 0) return undefined;

  return (context, response) => {
    if (response.status >= 300) return response;
    const refuse = (reason: string): never => {
      discardBody(response);
      // They would describe a result that is not sent.
      for (const { name } of readers) context.pendingResponse?.headers.delete(name);
      throw new TypeError(`Cannot send the result of ${action.controller.className}.${action.name}: ${reason}`);
    };
    const header = (name: string) => context.pendingResponse?.headers.get(name) ?? response.headers?.get(name);

    // Asking a `Response` for its body would cost it the runtime's fast path, so one without a type passes.
    const type = response instanceof TextResponse ? response.contentType : header("content-type");
    if (produces && type && !isOneOf(produces, type)) {
      refuse(`its type is ${JSON.stringify(essenceOf(type))}, and "produces" lists ${produces.join(", ")}`);
    }
    const values = readers.map(({ name, reader, required }) => {
      const text = header(name) ?? undefined;
      if (text === undefined) return required && refuse(`it lacks the header "${name}": set it, or make it optional`);
      return reader.convertList ? reader.readList(splitList(name, text).map((item) => item.trim())) : reader.read(text);
    });
    const conclude = (read: readonly unknown[]): AnyResponse => {
      read.forEach((value, at) => {
        if (value instanceof Invalid) refuse(`the header "${readers[at].name}" is wrong. ${value.faults[0].message}`);
      });
      return response;
    };
    if (!values.some((value) => value instanceof Pending)) return conclude(values);
    return Promise.all(values.map((value) => value instanceof Pending ? value.promise : value)).then(conclude);
  };
}
