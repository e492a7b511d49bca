// The inputs for some fields, each with a place for its error.
import { h } from "./elements.ts";
import { asText, choicesOf, choiceText, type Field, readFields, type Reading, type Texts } from "./fields.ts";

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

export interface Controls {
  readonly elements: readonly HTMLElement[];
  /** Shows an error beside a field, by its name. */
  readonly markers: ReadonlyMap<string, (error: string) => void>;
  /** Reads the values and marks the wrong ones. With `markMissing`, it marks the missing ones too. */
  read(markMissing: boolean): Reading;
}

/** Typing changes `texts`. `prefix` starts the ids of the elements. */
export function createControls(
  prefix: string,
  fields: readonly Field[],
  texts: Texts,
  onEdit?: (field: Field) => void,
): Controls {
  const markers = new Map<string, (error: string) => void>();
  const controls: Control[] = [];

  const render = (field: Field): HTMLElement => {
    const id = `${prefix}-${markers.size}`;
    const error = h("p", { class: "error", id: `${id}-error` });
    const about = field.schema.description ?? field.schema.title;
    const hint = about && h("p", { class: "hint" }, about);
    const title = [field.key, field.required && h("span", { class: "required", "aria-hidden": "true" }, "required")];
    const control = field.kind === "group" ? undefined : controlFor(field, texts, (text) => {
      texts.set(field.name, text);
      onEdit?.(field);
    });
    markers.set(field.name, (message) => {
      error.textContent = message;
      control?.setAttribute("aria-invalid", String(message !== ""));
    });
    if (!control) return h("fieldset", {}, h("legend", {}, ...title), hint, error, ...field.children.map(render));
    controls.push(control);
    const attributes = { id, name: field.name, "aria-describedby": `${id}-error`, "aria-required": field.required };
    for (const [name, value] of Object.entries(attributes)) control.setAttribute(name, String(value));
    return h("div", { class: "field" }, h("label", { for: id }, ...title), control, error, hint);
  };

  return {
    elements: fields.map(render),
    markers,
    read(markMissing) {
      const reading = readFields(fields, texts);
      // A date's control has no value, and tells of no input, until all its parts are there.
      for (const { name, validity } of controls) if (validity.badInput) reading.invalid.set(name, "Complete the date");
      for (const [name, mark] of markers) {
        mark(reading.invalid.get(name) ?? (markMissing && reading.missing.includes(name) ? "Fill this in" : ""));
      }
      return reading;
    },
  };
}

function controlFor({ name, kind, schema, isCode }: Field, texts: Texts, onInput: (text: string) => void): Control {
  const text = texts.get(name) ?? "";
  const sample = schema.default ?? schema.examples?.[0];
  const placeholder = sample === undefined ? undefined : asText(sample);
  let control: Control;
  if (kind === "choice") {
    const options = choicesOf(schema).map(asText).map((value) => h("option", { value }, value));
    const unset = schema.default === undefined ? "Not set" : `Default (${placeholder})`;
    control = h("select", {}, h("option", { value: "" }, unset), ...options);
  } else if (isCode) control = h("textarea", { rows: 14, spellcheck: "false", placeholder: "return await tools.…" });
  // Not `type="number"`, which would keep the text from an error that should quote it.
  else if (kind === "integer" || kind === "number") control = h("input", { inputmode: "decimal", placeholder });
  else if (kind === "date") control = h("input", { type: "date" });
  else if (kind === "date-time") control = h("input", { type: "datetime-local" });
  else if (kind === "list") control = h("input", { placeholder: placeholder ?? "Separate items with commas" });
  else if (kind === "text" && !text.includes("\n")) control = h("input", { placeholder });
  else control = h("textarea", { rows: 3, spellcheck: "false", placeholder: placeholder ?? "JSON" });

  control.value = kind === "choice" ? choiceText(schema, text) : kind === "date-time" ? localTime(text) : text;
  control.addEventListener("input", () => {
    const { value } = control;
    onInput(kind === "date-time" && value ? new Date(value).toJSON() ?? value : value);
  });
  return control;
}

/** An instant as a `datetime-local` control wants it. */
function localTime(text: string): string {
  const date = new Date(text);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 19) ?? "";
}
