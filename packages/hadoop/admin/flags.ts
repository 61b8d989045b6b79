import { parseArgs, type ParseArgsConfig } from 'node:util';
import { messageOf } from '#base';
import type { Properties } from '#config';
import { UsageError, type AdminCommand } from './command.ts';

type Options = NonNullable<ParseArgsConfig['options']>;
type Parsed<O extends Options> = ReturnType<typeof parseArgs<{ options: O; allowPositionals: true }>>;

/** A command's `--options`, and its other words. */
export function parseFlags<const O extends Options>(
  words: string[],
  options: O,
  arity: AdminCommand['arity'],
): Parsed<O> {
  let parsed: Parsed<O>;
  try {
    parsed = parseArgs({ args: words, options, allowPositionals: true });
  } catch (error) {
    throw new UsageError(messageOf(error).replace(/\. To specify a positional.*/s, '.'));
  }
  checkArity(parsed.positionals, arity);
  return parsed;
}

export function checkArity(words: string[], [fewest, most]: AdminCommand['arity']): void {
  if (words.length < fewest) throw new UsageError('An argument is missing.');
  if (words.length > most) throw new UsageError(`"${words[most]}" is one argument too many.`);
}

/** Runs the one that the first word names. */
export function bySubcommand(
  subcommands: Record<string, (words: string[], properties: Properties) => Promise<void>>,
): AdminCommand['run'] {
  return ([name = '', ...words], properties) => {
    if (Object.hasOwn(subcommands, name)) return subcommands[name]!(words, properties);
    throw new UsageError(`"${name}" is not one of ${Object.keys(subcommands).join(', ')}.`);
  };
}
