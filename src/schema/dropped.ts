// A library takes the first member of a union that fits, and so would drop what was sent for another.
import { Invalid, stepTo } from "./invalid.ts";
import { type Data, declaredIn, isData, membersOf, otherProperties, type Part } from "./part.ts";
import { Shaper } from "./shape.ts";
import type { Validator } from "./validator.ts";
import { allSchemas } from "./walk.ts";

interface Dropped {
  /** Refuses a bad value that was sent for one member, which the library would read as another. */
  before(sent: unknown): Invalid | undefined;
  /** Refuses a good value that the library's result has lost. */
  after(sent: unknown, result: unknown): Invalid | undefined;
}

const MESSAGE = "It would be lost, since the value is read as a member of its union that has no such field";

const holdsValues = (value: unknown): value is Data => isData(value) || Array.isArray(value);
const at = (value: unknown, key: string) => holdsValues(value) && Object.hasOwn(value, key) ? value[key] : undefined;

/** It is `undefined` for a schema that has no choice between objects. */
export function planDropped(validator: Validator): Dropped | undefined {
  const { root, resolve } = validator;
  const hasFields = (member: Part) =>
    membersOf(resolve(member)).some((it) => it.properties ?? it.allOf ?? it.items ?? it.additionalProperties);
  const isChoice = ({ anyOf = [] }: Part) => anyOf.filter(hasFields).length > 1;
  if (!allSchemas(root).some(isChoice)) return undefined;
  const shaper = new Shaper(validator, "input");
  const shape = (part: Part, value: unknown) => shaper.plan(part)?.(value) ?? value;

  function* lostIn(given: Part, sent: unknown, result: unknown, path: string): Generator<string> {
    if (!holdsValues(sent)) return;
    const part = resolve(given);
    let members = (part.anyOf ?? part.oneOf ?? []).filter((member) => validator.couldBe(member, sent));
    if (members.length > 1) {
      members = members.filter((member) => validator.test(member)(shape(member, sent)));
      // A transform may drop a field on purpose, so the member that was taken must lack it too. That is the first,
      // unless a refinement refused it, and then the result has the fields of another.
      const taken = members.filter((member, index) =>
        index === 0 || isData(result) && Object.keys(result).every((key) => declaredIn(member, resolve).includes(key))
      );
      const copies = members.length > 1 ? members.map((member) => shape(member, sent)) : [];
      for (const copy of copies) {
        for (const member of taken) yield* absentFrom([copies[members.indexOf(member)], result], copy, sent, path);
      }
    }
    for (const inner of [...members.slice(0, 1), ...part.allOf ?? []]) yield* lostIn(inner, sent, result, path);
    const other = otherProperties(part);
    for (const key of Object.keys(sent)) {
      const inner = Array.isArray(sent)
        ? part.prefixItems?.[Number(key)] ?? part.items
        : at(part.properties, key) as Part | undefined ?? other?.(key);
      if (inner) yield* lostIn(inner, sent[key], at(result, key), path + stepTo(key));
    }
  }

  return {
    before(sent) {
      const shaped = shape(root, sent);
      return holdsMisfit(shaped) ? new Invalid(validator.faults(shaped)) : undefined;
    },
    after(sent, result) {
      const path = validator.remembering(() => lostIn(root, sent, result, "").next().value, true)(sent);
      return path ? new Invalid([{ path, message: MESSAGE, missing: false, code: "invalid" }]) : undefined;
    },
  };
}

/** The paths of what was `sent` and `kept` has, but none of the `others` has. */
function* absentFrom(others: unknown[], kept: unknown, sent: unknown, path: string): Generator<string> {
  if (!holdsValues(sent) || others.includes(kept)) return;
  for (const key of Object.keys(sent)) {
    if (at(kept, key) === undefined) continue;
    const inner = others.map((other) => at(other, key));
    if (inner.every((it) => it === undefined)) yield path + stepTo(key);
    else yield* absentFrom(inner, at(kept, key), sent[key], path + stepTo(key));
  }
}

/** True if stripping has refused a part of the value, of which the library can then say nothing useful. */
function holdsMisfit(value: unknown): boolean {
  return typeof value === "function" || holdsValues(value) && Object.values(value).some(holdsMisfit);
}
