type Attributes = Record<string, string | number | boolean | undefined>;
type Child = HTMLElement | string | false | undefined;

/** Makes an element. A string child is always text, never markup. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  element.append(...children.filter((child): child is HTMLElement | string => Boolean(child)));
  return element;
}

export function button(label: string, attributes: Attributes, onClick: () => void): HTMLElement {
  const element = h("button", { type: "button", ...attributes }, label);
  element.addEventListener("click", onClick);
  return element;
}

/** A row of buttons, one of which is pressed. */
export function segmented<Choice extends string>(
  label: string,
  choices: readonly Choice[],
  chosen: Choice,
  onChoose: (choice: Choice) => void,
): HTMLElement {
  const buttons = choices.map((choice) =>
    button(choice[0].toUpperCase() + choice.slice(1), { "aria-pressed": String(choice === chosen) }, () => {
      buttons.forEach((other, at) => other.setAttribute("aria-pressed", String(choices[at] === choice)));
      onChoose(choice);
    })
  );
  return h("div", { class: "segmented", role: "group", "aria-label": label }, ...buttons);
}

/** Indented, coloured JSON. */
export function jsonBlock(value: unknown): HTMLElement {
  const tokens = stringify(value).split(/("[^"\\]*(?:\\.[^"\\]*)*":?)/);
  const block = h("pre");
  tokens.forEach((token, at) => {
    block.append(at % 2 ? h("span", { class: token.endsWith(":") ? "key" : "string" }, token) : token);
  });
  return block;
}

function stringify(value: unknown): string {
  try {
    return JSON.stringify(value, null, 2) ?? String(value);
  } catch (error) {
    // A card can post values that JSON has no form for.
    return messageOf(error);
  }
}

export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function isData(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
