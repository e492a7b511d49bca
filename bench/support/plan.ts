import type { Runtime } from "../../tests/support/runtimes.ts";
import type { Baseline } from "./baseline.ts";

/** How long to measure, and where. */
export interface Plan {
  readonly runtimes: readonly Runtime[];
  readonly rounds: number;
  readonly seconds: number;
  readonly baseline?: Baseline;
}

/** Takes each entry in turn, round after round, and starts each round one entry later. */
export async function inRounds<Entry, Sample>(
  entries: readonly Entry[],
  rounds: number,
  measure: (entry: Entry) => Promise<Sample>,
): Promise<Sample[][]> {
  const samples = entries.map((): Sample[] => []);
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < entries.length; turn++) {
      const at = (round + turn) % entries.length;
      samples[at].push(await measure(entries[at]));
    }
  }
  return samples;
}
