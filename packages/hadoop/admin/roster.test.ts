import { expect, test } from 'vitest';
import { GIB } from '#base';
import { parseRoster } from './roster.ts';

const parse = (text: string | Buffer) => parseRoster(Buffer.from(text), 'class.csv');

const TABLE = 'Name,username,groups,quota,submit\n"Lovelace, Ada",ada,"staff,eng",5g,yes\nZoë Müller,zoë,,,\n';

test.each([
  ['plain', TABLE],
  ['with a mark, CRLF and empty rows', `\uFEFF${TABLE},,,,\n\n`.replaceAll('\n', '\r\n')],
  ['under a title', `Databases; spring term\n\n${TABLE}`],
  ['with its accents apart', TABLE.normalize('NFD')],
  ['with semicolons', 'sep=;\nLogin; Groups; Quota; Submit\nada; staff, eng; 5 GB; TRUE\nzoë\n'],
  ['with tabs and a cell of two lines', 'note\tuser\tgroup\tquota\tsubmit\n"a\nb"\tada\tstaff eng\t5G\t1\n\tzoë\t\t\t'],
])('a table %s', (_, text) => {
  expect(parse(text)).toEqual([
    { name: 'ada', groups: 'staff,eng', spaceQuota: 5 * GIB, maySubmit: true },
    { name: 'zoë' },
  ]);
});

test('a list of names needs no header', () => {
  expect(parse('# spring\n ada \r\n\nuser\nalan,\n')).toEqual([{ name: 'ada' }, { name: 'user' }, { name: 'alan' }]);
});

test.each([
  ['ada\nalan\nada\n', 'class.csv:3: ada is on line 1 too.'],
  ['ada,staff\n', 'class.csv:1: A roster with several columns needs a header'],
  ['name\nAda Lovelace\n', 'class.csv:2: "Ada Lovelace" has a space in it'],
  ['user,groups\nada,staff,eng\n', 'class.csv:2: It has more cells than the header.'],
  ['user,groups\n,staff\n', 'class.csv:2: It has no name.'],
  ['user,quota\nada,lots\n', 'class.csv:2: The quota is "lots"'],
  ['user,submit\nada,maybe\n', 'class.csv:2: submit is "maybe"'],
  ['user\n"ada\nalan\n', 'class.csv:2: A quote is not closed'],
  ['username\n', 'class.csv names no user.'],
  [Buffer.from('ada\n', 'utf16le'), 'class.csv is not UTF-8 text.'],
])('%j is refused', (text, message) => {
  expect(() => parse(text)).toThrow(message);
});
