/** Sees each call start and end. */
export type Observer = object;

export function resolveObservers(list: readonly Observer[]): readonly Observer[] {
  return list;
}
