import type { VNode } from 'preact';
import { useLayoutEffect, useMemo, useRef } from 'preact/hooks';
import { visibleText } from '../data/format.ts';
import { useLive } from '../data/live.ts';
import { useQuery, withQuery } from '../data/navigation.ts';
import { counted, isNumeric, type Preview, type PreviewEnd, type Table } from '../index.ts';
import { Card, Choices, Empty, Loaded, Prose } from '../parts/basics.tsx';

export function PreviewCard({ path, isGrowing }: { path: string; isGrowing?: boolean }): VNode {
  const end = useQuery('end') === 'tail' ? 'tail' : 'head';
  const asText = useQuery('as') === 'text';
  const live = useLive('preview', { path, end }, () => (isGrowing ? 2000 : undefined));
  const preview = live.value;
  const table = asText ? null : (preview?.table ?? null);
  const forms = [
    { label: 'Table', href: withQuery({ as: '' }), isCurrent: !asText },
    { label: 'Text', href: withQuery({ as: 'text' }), isCurrent: asText },
  ];
  const ends = [
    { label: 'Head', href: withQuery({ end: '' }), isCurrent: end === 'head' },
    { label: 'Tail', href: withQuery({ end: 'tail' }), isCurrent: end === 'tail' },
  ];
  // A thousand rows are too many to compare each time that the page around them is drawn.
  const content = useMemo(() => preview && <Content preview={preview} table={table} end={end} />, [preview, table]);
  if (preview?.isWhole && preview.lines.length === 0) {
    return (
      <Card>
        <Empty icon="file" title="There is nothing in it" />
      </Card>
    );
  }
  return (
    <Card>
      <header>
        <span class="muted">{preview && extentOf(preview, table, end)}</span>
        <div class="actions">
          {preview?.table && <Choices look="segments" label="Form" choices={forms} />}
          <Choices look="segments" label="End" choices={ends} />
        </div>
      </header>
      <Loaded live={live}>{() => content}</Loaded>
      {preview?.notes.map((note) => (
        <footer>
          <span>
            <Prose text={note} />
          </span>
        </footer>
      ))}
    </Card>
  );
}

function extentOf({ format, lines, isWhole }: Preview, table: Table | null, end: PreviewEnd): string {
  const amount = table ? counted(table.rows.length, 'row') : counted(lines.length, 'line');
  return `${isWhole ? amount : `The ${end === 'head' ? 'first' : 'last'} ${amount}`} · ${format}`;
}

function Content({ preview, table, end }: { preview: Preview; table: Table | null; end: PreviewEnd }): VNode {
  const box = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => box.current!.scrollTo({ top: end === 'tail' ? box.current!.scrollHeight : 0 }), [end, !table]);
  // Where a tail starts is not known without reading all that comes before it.
  const isNumbered = !preview.isBinary && (end === 'head' || preview.isWhole);
  return (
    <div class={`contents ${isNumbered ? 'numbered' : ''}`} ref={box} tabIndex={0} role="region" aria-label="Contents">
      {table ? (
        <Grid table={table} />
      ) : (
        <pre class={preview.isBinary ? undefined : 'lines'}>
          {preview.lines.map((line) => (
            <span>{`${visibleText(line)}\n`}</span>
          ))}
        </pre>
      )}
    </div>
  );
}

function Grid({ table: { caption, header, rows } }: { table: Table }): VNode {
  const width = Math.max(header?.length ?? 0, ...rows.map((row) => row.length));
  const classes = Array.from({ length: width }, (_, column) =>
    rows.every((row) => !row[column] || isNumeric(row[column])) ? 'number' : undefined,
  );
  return (
    <table class="grid">
      {caption.length > 0 && <caption>{visibleText(caption.join('\n'))}</caption>}
      {header && (
        <thead>
          <tr>
            {classes.map((kind, column) => (
              <th class={kind}>{visibleText(header[column] ?? '')}</th>
            ))}
          </tr>
        </thead>
      )}
      <tbody>
        {rows.map((row) => (
          <tr>
            {classes.map((kind, column) => (
              <td class={kind}>{visibleText(row[column] ?? '')}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}
