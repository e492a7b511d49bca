import { h, isData, parseJson } from "./elements.ts";
import {
  asText,
  choicesOf,
  choiceText,
  type Field,
  fieldsOf,
  flatten,
  queryName,
  readFields,
  type Reading,
  type Texts,
  textsFromQuery,
} from "./fields.ts";
import { currentQuery, isSetting, updateQuery } from "./link.ts";
import type { Tool, ToolResult, Widget } from "./types.ts";

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

export interface Form extends Widget {
  /** The names in the link that are neither a setting nor an argument. */
  readonly unknownParams: readonly string[];
  /** Reads the arguments and marks the wrong ones. With `markMissing`, it marks the missing ones too. */
  read(markMissing: boolean): Reading;
  /** Shows each of the server's validation errors beside its field. */
  showIssues(result: ToolResult): void;
}

export function createForm(tool: Tool, onEdit: () => void, onSubmit: () => void): Form {
  const fields = fieldsOf(tool.inputSchema);
  const query = currentQuery();
  const texts = textsFromQuery(fields, query);
  const markers = new Map<string, (error: string) => void>();

  const edit = (field: Field, text: string): void => {
    texts.set(field.name, text);
    // Text that a link gave for a whole group would hide the group's fields.
    for (const { name } of flatten(fields)) if (field.name.startsWith(`${name}.`)) texts.delete(name);
    const filled = [...texts].filter(([, text]) => text);
    updateQuery((name) => !isSetting(name), filled.map(([name, text]) => [queryName(name), text]));
    onEdit();
  };

  const render = (field: Field): HTMLElement => {
    const id = `field-${markers.size}`;
    const error = h("p", { class: "error", id: `${id}-error` });
    const hint = field.schema.description && h("p", { class: "hint" }, field.schema.description);
    const title = [field.key, field.required && h("span", { class: "required", "aria-hidden": "true" }, "required")];
    const control = field.kind === "group" ? undefined : controlFor(field, texts, (text) => edit(field, text));
    markers.set(field.name, (message) => {
      error.textContent = message;
      control?.setAttribute("aria-invalid", String(message !== ""));
    });
    if (!control) return h("fieldset", {}, h("legend", {}, ...title), hint, error, ...field.children.map(render));
    const attributes = { id, name: field.name, "aria-describedby": `${id}-error`, "aria-required": field.required };
    for (const [name, value] of Object.entries(attributes)) control.setAttribute(name, String(value));
    return h("div", { class: "field" }, h("label", { for: id }, ...title), control, error, hint);
  };

  const element = h(
    "form",
    { id: "arguments", novalidate: true, autocomplete: "off" },
    h("h2", {}, "Arguments"),
    fields.length === 0 && h("p", { class: "hint" }, "This tool takes none."),
    ...fields.map(render),
    h("button", { id: "run", class: "primary" }, "Run tool"),
  );
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    onSubmit();
  });

  const known = flatten(fields).map(({ name }) => queryName(name));
  return {
    element,
    unknownParams: [...new Set(query.keys())].filter((name) => !isSetting(name) && !known.includes(name)),
    read(markMissing) {
      const reading = readFields(fields, texts);
      for (const [name, mark] of markers) {
        mark(reading.invalid.get(name) ?? (markMissing && reading.missing.includes(name) ? "Fill this in" : ""));
      }
      return reading;
    },
    showIssues(result) {
      for (const { path, message } of issuesOf(result)) {
        const name = [...markers.keys()].findLast((name) =>
          path === name || path.startsWith(`${name}.`) || path.startsWith(`${name}[`)
        );
        if (name) {
          markers.get(name)!(name === path ? message[0].toUpperCase() + message.slice(1) : `${path}: ${message}`);
        }
      }
    },
  };
}

/** The `issues` of a problem document in a failed result, by the path of their argument. */
function issuesOf({ isError, structuredContent, content }: ToolResult): { path: string; message: string }[] {
  const { issues } = problemOf({ structuredContent, content });
  if (!isError || !Array.isArray(issues)) return [];
  return issues.filter(isData).filter(({ message }) => message).map(({ name, in: place, message }) => ({
    path: place === "body" && !/^body($|\[)/.test(String(name)) ? `body.${name}` : String(name),
    message: String(message),
  }));
}

/** The body of a failed result. It has only its text form when `outputSchemas` is on. */
export function problemOf({ structuredContent, content }: ToolResult): Record<string, unknown> {
  const envelope = structuredContent ?? parseJson(content?.[0]?.text ?? "");
  return isData(envelope) && isData(envelope.body) ? envelope.body : {};
}

function controlFor({ name, kind, schema }: Field, texts: Texts, onInput: (text: string) => void): Control {
  const text = texts.get(name) ?? "";
  const sample = schema.default ?? schema.examples?.[0];
  const placeholder = sample === undefined ? undefined : asText(sample);
  const bounds = { type: "number", min: schema.minimum, max: schema.maximum, placeholder };
  let control: Control;
  if (kind === "choice") {
    const options = choicesOf(schema).map(asText).map((value) => h("option", { value }, value));
    const unset = schema.default === undefined ? "Not set" : `Default (${placeholder})`;
    control = h("select", {}, h("option", { value: "" }, unset), ...options);
  } else if (kind === "integer") control = h("input", bounds);
  else if (kind === "number") control = h("input", { ...bounds, step: "any" });
  else if (kind === "date") control = h("input", { type: "date" });
  else if (kind === "date-time") control = h("input", { type: "datetime-local" });
  else if (kind === "list") control = h("input", { placeholder: placeholder ?? "Separate items with commas" });
  else if (kind === "text" && !text.includes("\n")) control = h("input", { placeholder });
  else control = h("textarea", { rows: 3, spellcheck: "false", placeholder: placeholder ?? "JSON" });

  control.value = kind === "choice" ? choiceText(schema, text) : kind === "date-time" ? localTime(text) : text;
  control.addEventListener("input", () => {
    const { value } = control;
    // A control shows what was typed into it, but gives nothing until that is valid.
    if (control.validity.badInput && (kind === "integer" || kind === "number")) onInput("NaN");
    else onInput(kind === "date-time" && value ? new Date(value).toJSON() ?? value : value);
  });
  return control;
}

/** An instant as a `datetime-local` control wants it. */
function localTime(text: string): string {
  const date = new Date(text);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toJSON()?.slice(0, 19) ?? "";
}
