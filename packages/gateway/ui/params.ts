import { HowdahError } from '#base';

/** What a browser sent. The names are checked against the contract by the compiler, and the values here. */
export class Params<Shape> {
  constructor(private readonly sent: URLSearchParams) {}

  text(name: keyof Shape & string): string {
    const value = this.sent.get(name);
    if (value === null) throw new HowdahError('INVALID_ARGUMENT', `The parameter "${name}" is missing.`);
    return value;
  }

  choice<Name extends keyof Shape & string>(name: Name, choices: readonly Shape[Name][]): Shape[Name] {
    const value = this.text(name);
    const chosen = choices.find((choice) => choice === value);
    if (chosen !== undefined) return chosen;
    throw new HowdahError('INVALID_ARGUMENT', `The parameter "${name}" must be one of ${choices.join(', ')}.`);
  }
}
