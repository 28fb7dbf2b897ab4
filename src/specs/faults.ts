import { BadInput } from "../domain/errors.ts";
import { some } from "../domain/wording.ts";

export interface Place {
  file: string;
  line: number;
}

/** Something wrong in an artifact or a main spec. */
export interface SpecFault extends Place {
  problem: string;
  cure: string;
}

export const fault = ({ file, line }: Place, problem: string, cure: string): SpecFault => ({
  file,
  line,
  problem,
  cure,
});

export const describeSpecFault = ({ file, line, problem, cure }: SpecFault): string =>
  `${file}:${line}: ${problem}. ${cure}`;

export const quoted = (names: readonly string[]): string => some(names.map((name) => `"${name}"`));

/** A change that can't be archived as it stands. */
export class Refusal extends BadInput {
  readonly faults: readonly SpecFault[];

  constructor(change: string, faults: readonly SpecFault[]) {
    super(`${some(faults.map(describeSpecFault), 30, "\n")}\n${change} is not archived, and nothing was changed.`);
    this.faults = faults;
  }
}
