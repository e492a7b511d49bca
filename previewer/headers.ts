import { button, h } from "./elements.ts";
import { currentHeaders, isHeader, updateQuery } from "./link.ts";

/** Why a page cannot send this header, if it cannot. */
export function headerProblem(name: string, value: string): string | undefined {
  try {
    // A browser drops the headers that it reserves for itself without a word.
    if (new Request("http://localhost", { headers: [[name, value]] }).headers.has(name)) return undefined;
    const advice = name.toLowerCase() === "cookie" ? ", so sign in with this browser" : "";
    return `Cannot send the header "${name}": only the browser may set it${advice}`;
  } catch {
    return `Cannot send the header "${name}": its name or value has a character that HTTP does not allow`;
  }
}

/** Edits the `header.<Name>` entries of the query. `onChange` runs when an edit is finished. */
export function headersEditor(onChange: () => void): HTMLElement {
  const readers = new Set<() => [string, string]>();
  const rows = h("div", { class: "header-rows" });
  const save = () => {
    const named = [...readers].map((read) => read()).filter(([name]) => name);
    updateQuery(isHeader, named.map(([name, value]) => [`header.${name}`, value]));
  };

  const addRow = (name: string, value: string): HTMLElement => {
    const plain = { autocomplete: "off", spellcheck: "false" };
    const nameInput = h("input", { ...plain, value: name, placeholder: "Name", "aria-label": "Header name" });
    const valueInput = h("input", { ...plain, value, placeholder: "Value", "aria-label": "Header value" });
    const read = (): [string, string] => [nameInput.value.trim(), valueInput.value];
    const remove = button("×", { class: "quiet", "aria-label": "Remove header" }, () => {
      readers.delete(read);
      row.remove();
      save();
      onChange();
    });
    const row = h("div", { class: "header-row" }, nameInput, valueInput, remove);
    readers.add(read);
    rows.append(row);
    return nameInput;
  };

  for (const [name, value] of currentHeaders()) addRow(name, value);
  rows.addEventListener("input", save);
  rows.addEventListener("change", onChange);
  const add = button("Add header", { class: "quiet" }, () => addRow("", "").focus());
  const heading = h("div", { class: "heading" }, h("h2", {}, "Request headers"), add);
  const warning = "These go into the page's address, and so into your history. Share no link that has a real key.";
  return h("section", { id: "headers" }, heading, rows, h("p", { class: "caution" }, warning));
}
