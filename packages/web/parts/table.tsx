import type { ComponentChildren, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { navigate, useQuery, withQuery } from '../data/navigation.ts';
import { formatNumber } from '../index.ts';
import { Choices } from './basics.tsx';
import { Icon } from './icon.tsx';

const ROWS_PER_PAGE = 100;

export interface Column<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  /** Takes the place of the title. */
  heading?: ComponentChildren;
  /** Makes the column one to sort by. */
  sortKey?(row: Row): string | number;
  /** `main` takes the spare width, `number` is set to the right, and `optional` is left out on a narrow screen. */
  class?: string;
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: readonly Row[];
  keyOf(row: Row): string | number;
  isSelected?(row: Row): boolean;
}

export function Table<Row>(props: TableProps<Row> & { sort?: string }): VNode {
  const { label, columns, rows, sort } = props;
  return (
    <div class="scroller">
      <table class="table" aria-label={label}>
        <thead>
          <tr>
            {columns.map((column) => (
              <Heading column={column} sort={sort} />
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={props.keyOf(row)} class={props.isSelected?.(row) ? 'selected' : undefined}>
              {columns.map((column) => (
                <td class={column.class}>{column.cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

/** A table of any length, a page at a time. The order and the page are in the URL, so a view has only one. */
export function LongTable<Row>(props: TableProps<Row>): VNode {
  const sort = useQuery('sort');
  const sorted = useMemo(() => inOrder(props.rows, props.columns, sort), [props.rows, sort]);
  const pages = Math.max(1, Math.ceil(sorted.length / ROWS_PER_PAGE));
  const page = Math.min(pages, Math.max(1, Math.floor(Number(useQuery('page'))) || 1));
  const rows = sorted.slice((page - 1) * ROWS_PER_PAGE, page * ROWS_PER_PAGE);
  const turns = Object.entries({ First: 1, Previous: Math.max(1, page - 1), Next: page + 1, Last: pages });
  return (
    <>
      <Table {...props} rows={rows} sort={sort} />
      {pages > 1 && (
        <footer>
          <span>
            {formatNumber((page - 1) * ROWS_PER_PAGE + 1)} to {formatNumber((page - 1) * ROWS_PER_PAGE + rows.length)}{' '}
            of {formatNumber(sorted.length)}
          </span>
          <Choices
            look="segments"
            label="Pages"
            choices={turns.map(([label, to]) => ({
              label,
              href: withQuery({ page: String(Math.min(pages, to)) }),
              isCurrent: false,
            }))}
          />
        </footer>
      )}
    </>
  );
}

/** `sort` is a column's title in lower case, with a minus before it for the reverse order. */
function inOrder<Row>(rows: readonly Row[], columns: Column<Row>[], sort: string): readonly Row[] {
  const column = columns.find(({ title }) => title.toLowerCase() === sort.replace(/^-/, ''));
  if (!column?.sortKey) return rows;
  const direction = sort.startsWith('-') ? -1 : 1;
  return rows
    .map((row) => ({ row, key: column.sortKey!(row) }))
    .sort((a, b) => (a.key < b.key ? -direction : a.key > b.key ? direction : 0))
    .map(({ row }) => row);
}

function Heading<Row>({ column, sort }: { column: Column<Row>; sort: string | undefined }): VNode {
  const name = column.title.toLowerCase();
  if (sort === undefined || !column.sortKey) return <th class={column.class}>{column.heading ?? column.title}</th>;
  const order = sort === name ? 'ascending' : sort === `-${name}` ? 'descending' : undefined;
  // With sizes and times, people look for the largest first.
  const descends = order ? order === 'ascending' : column.class?.includes('number');
  return (
    <th class={column.class} aria-sort={order}>
      <a href={withQuery({ sort: descends ? `-${name}` : name, page: '' })}>
        {column.title}
        {order && <Icon name={order === 'ascending' ? 'up' : 'down'} />}
      </a>
    </th>
  );
}

export function Filter({ label }: { label: string }): VNode {
  return (
    <input
      type="search"
      class="filter"
      aria-label={label}
      placeholder={label}
      value={useQuery('filter')}
      onInput={({ currentTarget }) => navigate(withQuery({ filter: currentTarget.value, page: '' }), { replace: true })}
    />
  );
}

/** The rows whose text holds what is typed in the `Filter`. */
export function useFiltered<Row>(rows: readonly Row[], textOf: (row: Row) => string): readonly Row[] {
  const wanted = useQuery('filter').toLowerCase();
  return useMemo(
    () => (wanted ? rows.filter((row) => textOf(row).toLowerCase().includes(wanted)) : rows),
    [rows, wanted],
  );
}
