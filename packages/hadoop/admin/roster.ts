import { isUtf8 } from 'node:buffer';
import { readFile, stat } from 'node:fs/promises';
import { HowdahError, MIB } from '#base';
import { localFault } from '#client';
import { size } from '#config';
import { endsInsideQuotes, parseCsvRecord } from '#formats';
import type { proto } from '#rpc';

const MAX_ROSTER_BYTES = 4 * MIB;
/** The first of these that a header has holds the names. A class list's `name` is often a person's full name. */
const NAME_COLUMNS = ['username', 'user name', 'login', 'user', 'name'];
const SEPARATORS = ['\t', ';', ','];
const HEADER = new RegExp(`(^|[\t;,])[ "]*(${NAME_COLUMNS.join('|')})[ "]*($|[\t;,])`, 'i');
const QUOTA = size(0);

export type UserChange = Pick<proto.UserChange, 'name' | 'groups' | 'spaceQuota' | 'maySubmit'>;

export async function readRoster(path: string): Promise<UserChange[]> {
  const refuse = (error: unknown): Promise<never> => Promise.reject(localFault(error, path));
  if ((await stat(path).catch(refuse)).size > MAX_ROSTER_BYTES) {
    throw new HowdahError(
      'LIMIT_EXCEEDED',
      `${path} is larger than a roster may be, which is ${MAX_ROSTER_BYTES / MIB} MiB.`,
    );
  }
  return parseRoster(await readFile(path).catch(refuse), path);
}

/** One name on each line, or a table with a header, as a spreadsheet saves it. Columns that mean nothing are ignored. */
export function parseRoster(bytes: Buffer, path: string): UserChange[] {
  const fault = (line: number, reason: string): HowdahError =>
    new HowdahError('BAD_INPUT', `${path}:${line}: ${reason} Nobody was changed.`);
  const rows = rowsOf(decode(bytes, path), fault);
  // A table may have a title above it. Further down a plain list, `user` is just a name.
  const headerAt = rows.findIndex(
    ({ cells }, at) =>
      (at === 0 || cells.length > 1) && cells.some((cell) => NAME_COLUMNS.includes(cell.toLowerCase())),
  );
  const titles = rows[headerAt]?.cells.map((cell) => cell.toLowerCase()) ?? [];
  const nameColumn = NAME_COLUMNS.find((title) => titles.includes(title));
  const lineByName = new Map<string, number>();

  const users = rows.slice(headerAt + 1).map(({ line, cells }) => {
    const cell = (title: string): string | undefined => (nameColumn && cells[titles.indexOf(title)]) || undefined;
    if (cells.slice(nameColumn ? titles.length : 1).some(Boolean)) {
      const header = `A roster with several columns needs a header that has one of: ${NAME_COLUMNS.join(', ')}.`;
      throw fault(line, nameColumn ? 'It has more cells than the header.' : header);
    }
    const name = nameColumn ? cell(nameColumn) : cells[0];
    if (!name) throw fault(line, 'It has no name.');
    if (/\s/.test(name)) throw fault(line, `${JSON.stringify(name)} has a space in it, so it cannot name a user.`);
    if (lineByName.has(name)) throw fault(line, `${name} is on line ${lineByName.get(name)} too.`);
    lineByName.set(name, line);
    try {
      const groups = parseGroups(cell('groups') ?? cell('group'));
      return { name, groups, spaceQuota: parseQuota(cell('quota')), maySubmit: parseAnswer(cell('submit')) };
    } catch (error) {
      throw fault(line, (error as HowdahError).message);
    }
  });
  if (users.length === 0) throw new HowdahError('BAD_INPUT', `${path} names no user.`);
  return users;
}

export function parseGroups(text: string | undefined): string | undefined {
  return text
    ?.split(/[\s,;]+/)
    .filter(Boolean)
    .join(',');
}

export function parseQuota(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  const bytes = text.toLowerCase() === 'none' ? -1 : QUOTA.parse(text.replace(/ ?([kmgt])i?b$/i, '$1'));
  if (bytes !== undefined) return bytes;
  throw new HowdahError(
    'INVALID_ARGUMENT',
    `The quota is ${JSON.stringify(text)}, but must be like 500m, 10g or none.`,
  );
}

function parseAnswer(text: string | undefined): boolean | undefined {
  if (text === undefined) return undefined;
  if (/^(yes|y|true|1|no|n|false|0)$/i.test(text)) return /^[yt1]/i.test(text);
  throw new HowdahError('INVALID_ARGUMENT', `submit is ${JSON.stringify(text)}, but must be yes or no.`);
}

function decode(bytes: Buffer, path: string): string {
  if (isUtf8(bytes) && !bytes.includes(0)) return new TextDecoder().decode(bytes).normalize();
  throw new HowdahError('BAD_INPUT', `${path} is not UTF-8 text. Save the roster as "CSV UTF-8".`);
}

/** The rows that are neither empty nor comments, with the line that each starts on. */
function rowsOf(text: string, fault: (line: number, reason: string) => Error): { line: number; cells: string[] }[] {
  const lines = text.split(/\r\n?|\n/);
  const isIgnored = (line: string): boolean => /^\s*(#|$)|^sep=.$/.test(line);
  const header = lines.find((line) => !isIgnored(line) && HEADER.test(line))?.replaceAll(/"[^"]*"/g, '') ?? '';
  const separator = SEPARATORS.find((candidate) => header.includes(candidate)) ?? ',';
  const rows: { line: number; cells: string[] }[] = [];
  for (let next = 0; next < lines.length;) {
    const start = next++;
    if (isIgnored(lines[start]!)) continue;
    let isOpen = endsInsideQuotes(lines[start]!, false, separator);
    while (isOpen && next < lines.length) isOpen = endsInsideQuotes(lines[next++]!, true, separator);
    const cells = parseCsvRecord(lines.slice(start, next).join('\n').trimEnd(), separator)?.map((cell) => cell.trim());
    if (!cells) throw fault(start + 1, 'A quote is not closed, or has text after it.');
    if (cells.some((cell) => /[^,;]/.test(cell))) rows.push({ line: start + 1, cells });
  }
  return rows;
}
