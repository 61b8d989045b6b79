import { describe, expect, test } from 'vitest';
import { layoutOf, rowsOf } from './table.ts';

function tableOf(name: string, text: string) {
  const lines = text.split('\n');
  const layout = layoutOf(name, lines);
  return layout && { caption: layout.caption, header: layout.header, rows: rowsOf(lines, layout, 'whole') };
}

const cells = (...rows: string[]) => rows.map((row) => row.split('¦'));

test.each([
  { form: 'commas', text: 'city,units\n"Lima, Peru",3\nOslo,4' },
  { form: 'semicolons', text: 'city;units\nLima, Peru;3\nOslo;4' },
  { form: 'tabs', text: 'city\tunits\nLima, Peru\t3\nOslo\t4' },
  { form: "Excel's separator line", text: 'sep=:\ncity:units\nLima, Peru:3\nOslo:4' },
  { form: 'empty rows', text: '\ncity,units\n,\n"Lima, Peru",3\n\nOslo,4\n' },
  { form: 'spaces after separators', text: 'city, units\n"Lima, Peru", 3\nOslo, 4' },
  { form: 'a title', text: 'Sales,\n\ncity,units\n"Lima, Peru",3\nOslo,4', caption: ['Sales'] },
])('a CSV file with $form gives the same table', ({ text, caption = [] }) => {
  expect(tableOf('a.csv', text)).toEqual({ caption, header: ['city', 'units'], rows: cells('Lima, Peru¦3', 'Oslo¦4') });
});

test.each([
  { story: 'numbers are no header', name: 'a.csv.gz', text: '1,2\n3,4', rows: cells('1¦2', '3¦4') },
  { story: 'a quote in text output is a letter', name: 'part-0', text: '"a\t1\nb"\t2', rows: cells('"a¦1', 'b"¦2') },
  {
    story: 'tabs win over commas',
    name: 'part-0',
    text: 'a\tx,y,z\nb\tx,y,z\nc\t,,',
    rows: cells('a¦x,y,z', 'b¦x,y,z', 'c¦,,'),
  },
  { story: 'a stray quote spoils one row', name: 'a.csv', text: '1,2\n3,"4\n5,6', rows: cells('1¦2', '3,"4', '5¦6') },
])('$story', ({ name, text, rows }) => {
  expect(tableOf(name, text)).toEqual({ caption: [], header: null, rows });
});

test.each([
  'Well, yes.\nNo, never.',
  'One, two, three.\nFour.\nFive, six.',
  '{"a":1,"b":2}\n{"a":3,"b":4}\n{"a":5,"b":6}',
])('%j is not a table', (text) => expect(tableOf('a.txt', text)).toBeUndefined());

describe('a row of several lines that the preview cuts is left out', () => {
  const lines = ['id,note', '1,"one', 'two', 'three"', '2,"four', 'five"'];
  const layout = layoutOf('a.csv', lines)!;
  test('of a head', () => expect(rowsOf(lines.slice(0, 5), layout, 'head')).toEqual(cells('1¦one\ntwo\nthree')));
  test('of a tail', () => expect(rowsOf(lines.slice(2), layout, 'tail')).toEqual(cells('2¦four\nfive')));
});
