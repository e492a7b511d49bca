// The form of a page's arguments, which the page's query follows.
import { takesScript, writes } from "./catalogue.ts";
import { type Controls, createControls } from "./controls.ts";
import { button, h, isData, parseJson } from "./elements.ts";
import { examplesOf, type Field, fieldsOf, flatten, queryName, textsFromQuery } from "./fields.ts";
import { currentQuery, isSetting, updateQuery } from "./link.ts";
import type { Item, ToolResult, Widget } from "./types.ts";

export interface Form extends Widget, Pick<Controls, "read"> {
  /** The names in the link that are neither a setting nor an argument. */
  readonly unknownParams: readonly string[];
  /** Shows each of the server's validation errors beside its field. */
  showIssues(result: ToolResult): void;
  showRunning(isRunning: boolean): void;
}

export function createForm(item: Item, onEdit: () => void, onSubmit: () => void): Form {
  const fields = fieldsOf(item.inputSchema).map((field) => takesScript(item) ? { ...field, isCode: true } : field);
  const query = currentQuery();
  const texts = textsFromQuery(fields, query);

  const edited = (field?: Field): void => {
    // Text that a link gave for a whole group would hide the group's fields.
    for (const { name } of flatten(fields)) if (field?.name.startsWith(`${name}.`)) texts.delete(name);
    const filled = [...texts].filter(([, text]) => text);
    updateQuery((name) => !isSetting(name), filled.map(([name, text]) => [queryName(name), text]));
    onEdit();
  };
  let controls = createControls("field", fields, texts, edited);
  const inputs = h("div", { class: "fields" }, ...controls.elements);

  const examples = examplesOf(fields);
  const fill = examples.length > 0 && button("Fill in examples", { class: "quiet" }, () => {
    for (const [name, text] of examples) if (!texts.get(name)) texts.set(name, text);
    controls = createControls("field", fields, texts, edited);
    inputs.replaceChildren(...controls.elements);
    edited();
  });

  const label = `${item.kind === "tool" ? "Run" : "Get"} ${item.kind}`;
  const run = h("button", { id: "run", class: "primary" }, label);
  // A write can end between the two halves of a double click.
  run.addEventListener("click", (event) => event.detail > 1 && writes(item) && event.preventDefault());
  const element = h(
    "form",
    { id: "arguments", novalidate: true, autocomplete: "off" },
    h("div", { class: "heading" }, h("h2", {}, "Arguments"), fill),
    fields.length === 0 ? h("p", { class: "hint" }, `This ${item.kind} takes none.`) : inputs,
    run,
  );
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    onSubmit();
  });

  const known = flatten(fields).map(({ name }) => queryName(name));
  return {
    element,
    unknownParams: [...new Set(query.keys())].filter((name) => !isSetting(name) && !known.includes(name)),
    read: (markMissing) => controls.read(markMissing),
    showRunning(isRunning) {
      run.textContent = isRunning ? "Running…" : label;
      element.setAttribute("aria-busy", String(isRunning));
    },
    showIssues(result) {
      const { markers } = controls;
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
export function issuesOf({ isError, structuredContent, content }: ToolResult): { path: string; message: string }[] {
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
