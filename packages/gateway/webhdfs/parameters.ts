import { JavaException } from '../java-exceptions.ts';

export function illegalArgument(message: string): JavaException {
  return new JavaException('java.lang.IllegalArgumentException', message);
}

/** In Hadoop's words, by which Java's client knows to try an older operation. */
export function invalidParameter(name: string, reason: string): JavaException {
  return illegalArgument(`Invalid value for webhdfs parameter "${name}": ${reason}`);
}

/** A request's query, by type. Each reader gives `undefined` for a parameter that was left out. */
export class Parameters {
  constructor(private readonly query: URLSearchParams) {}

  missing(name: string): never {
    throw illegalArgument(`Required param ${name} for op: ${this.text('op')?.toUpperCase()} is null or empty`);
  }

  text(name: string): string | undefined {
    return this.query.get(name) ?? undefined;
  }

  all(name: string): string[] {
    return this.query.getAll(name);
  }

  flag(name: string): boolean | undefined {
    const value = this.matching(name, /^(true|false)$/i, 'true or false');
    return value === undefined ? undefined : value.toLowerCase() === 'true';
  }

  /** Java sends 2^63-1 for "no limit". That, and all else too large to hold exactly, comes out as `Infinity`. */
  integer(name: string, min: number): number | undefined {
    const written = this.matching(name, /^-?\d+$/, 'a whole number');
    if (written === undefined) return undefined;
    const value = Number(written);
    if (value < min) throw invalidParameter(name, `${written} is less than ${min}`);
    return Number.isSafeInteger(value) ? value : Infinity;
  }

  mode(name: string): number | undefined {
    const written = this.matching(name, /^0*1?[0-7]{1,3}$/, 'an octal number up to 1777');
    return written === undefined ? undefined : parseInt(written, 8);
  }

  /** A set of the `choices`, which are in upper case, with commas between them. */
  options<const Choice extends string>(name: string, choices: readonly Choice[]): Set<Choice> | undefined {
    const one = `(${choices.join('|')})`;
    const written = this.matching(name, new RegExp(`^${one}(, *${one})*$`, 'i'), `one of ${choices.join(', ')}`);
    return written === undefined ? undefined : new Set(written.toUpperCase().split(/, */) as Choice[]);
  }

  matching(name: string, pattern: RegExp, expected: string): string | undefined {
    const value = this.text(name);
    if (value !== undefined && !pattern.test(value)) throw invalidParameter(name, `"${value}" is not ${expected}`);
    return value;
  }
}
