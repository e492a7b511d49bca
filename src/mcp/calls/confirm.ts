import { createHash } from "node:crypto";
import { HttpError, toExactJson } from "../../http/mod.ts";
import type { Item } from "../catalogue/catalogue.ts";
import type { JsonObject } from "../protocol/json-rpc.ts";
import { type Asker, requestInput } from "./questions.ts";
import { withSortedKeys } from "./request-state.ts";

// Each long value is cut, so that none can push another out of the user's sight.
const MAX_SHOWN = 300;

/** Asks the user whether a tool may run with these arguments. It throws unless they accept. */
export async function confirm(asker: Asker, { name, spec }: Item<string>, args: JsonObject): Promise<void> {
  const json = toExactJson(withSortedKeys(args));
  // An answer holds for these very arguments, with no secret needed.
  const key = `confirm_${createHash("sha256").update(name + json).digest("base64url").slice(0, 16)}`;
  const shown = JSON.stringify(args, (_key, value) => {
    if (typeof value === "bigint") return String(value);
    return typeof value === "string" && value.length > MAX_SHOWN
      ? `${value.slice(0, MAX_SHOWN)}… (${value.length} characters)`
      : value;
  }, 2);
  const message = `Run ${spec.title ?? name}${json === "{}" ? "?" : ` with these arguments?\n\n${shown}`}`;
  const params = { mode: "form", message, requestedSchema: { type: "object", properties: {} } };
  const answers = await requestInput(asker, { [key]: { method: "elicitation/create", params } }).catch((cause) => {
    const detail = `The tool did not run: it needs the user's confirmation, and this client cannot be asked for one`;
    throw new HttpError(400, detail, { cause });
  });
  if (answers[key].action !== "accept") throw new HttpError(403, "The tool did not run: the user did not confirm it");
}
