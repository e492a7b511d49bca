// A question that a tool puts to the user, as a dialog.
import { createControls } from "./controls.ts";
import { button, h } from "./elements.ts";
import { fieldsOf } from "./fields.ts";
import type { Data, Schema } from "./types.ts";

/** Gives the result of `elicitation/create`. */
export function ask(message: string, schema: Schema, signal: AbortSignal | undefined): Promise<Data> {
  const properties = Object.entries(schema.properties ?? {}).map(([name, it]) => [name, withPlainChoices(it)]);
  const controls = createControls(
    "answer",
    fieldsOf({ ...schema, properties: Object.fromEntries(properties) }),
    new Map(),
  );
  let response: Data = { action: "cancel" };
  const close = (answer: Data): void => {
    response = answer;
    dialog.close();
  };
  const actions = h(
    "div",
    { class: "actions" },
    button("Decline", {}, () => close({ action: "decline" })),
    h("button", { class: "primary" }, "Accept"),
  );
  const text = h("p", { id: "asked", class: "description" }, message);
  const form = h("form", { novalidate: true }, h("h2", {}, "The tool asks"), text, ...controls.elements, actions);
  const dialog = h("dialog", { id: "question", "aria-labelledby": "asked" }, form);
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const { input, invalid, missing } = controls.read(true);
    if (invalid.size + missing.length === 0) close({ action: "accept", content: input });
  });
  signal?.addEventListener("abort", () => dialog.close());
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((resolve) => dialog.addEventListener("close", () => (dialog.remove(), resolve(response))));
}

/** A question writes choices that have titles as a union of constants. */
function withPlainChoices({ oneOf, anyOf, items, ...schema }: Schema): Schema {
  const choices = (oneOf ?? anyOf)?.map((choice) => choice.const);
  return { ...schema, ...choices && { enum: choices }, items: items && withPlainChoices(items) };
}
