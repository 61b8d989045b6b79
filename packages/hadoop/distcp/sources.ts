import { text } from 'node:stream/consumers';
import { HowdahError, messageOf, pathError } from '#base';
import type { Location } from '#client';
import { uriOf, type Item } from '../shell/item.ts';
import type { Shell, Side } from '../shell/shell.ts';
import type { DistcpOptions } from './options.ts';

/** Whether a path is left out, with all that is below it. */
export type Filter = (location: Location) => boolean;

/** What the operands, or the lines of `-f`, match. Each has to match something. */
export async function findSources(shell: Shell, { sources, sourceList }: DistcpOptions): Promise<Item[]> {
  const operands = sourceList === undefined ? sources : await linesOf(shell, sourceList, 'default');
  // With -delete, no source at all would empty the target.
  if (operands.length === 0) throw new HowdahError('INVALID_ARGUMENT', `${sourceList} names no source.`);
  const found = new Map<string, Item>();
  for (const operand of operands) {
    const items = await shell.matches(operand);
    if (items.length === 0) throw pathError('NOT_FOUND', operand);
    for (const item of items) found.set(uriOf(item), item);
  }
  return [...found.values()];
}

export async function readFilter(shell: Shell, { filterFile }: DistcpOptions): Promise<Filter> {
  const patterns = (filterFile === undefined ? [] : await linesOf(shell, filterFile, 'local')).map((line) => {
    try {
      return new RegExp(`^(?:${line})$`, 's');
    } catch (cause) {
      throw new HowdahError('INVALID_ARGUMENT', `In ${filterFile}: ${messageOf(cause)}`, { cause });
    }
  });
  return (location) => patterns.some((pattern) => pattern.test(uriOf(location)));
}

async function linesOf(shell: Shell, operand: string, side: Side): Promise<string[]> {
  const { fs, path } = await shell.locate(operand, side);
  const content = await text((await fs.open(path)).read());
  return content.split(/\r\n?|\n/).filter((line) => line.trim() !== '');
}
