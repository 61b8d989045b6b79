import { navigate } from '../data/navigation.ts';

const AFTER_G: Record<string, string> = { c: '/overview', f: '/home', j: '/jobs' };
const STEPS: Record<string, number> = { j: 1, k: -1, ArrowDown: 1, ArrowUp: -1 };

export function listenForShortcuts(): void {
  let previousKey = '';
  addEventListener('keydown', (event) => {
    const { key } = event;
    const target = event.target as Element;
    const isTyping = target.closest('input:not([type=checkbox]), select, dialog') !== null;
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    const page = previousKey === 'g' ? AFTER_G[key] : undefined;
    previousKey = key;
    const next = key === '/' ? document.querySelector<HTMLElement>('.filter') : rowAfter(target, key);
    if (page) navigate(page);
    else if (next) next.focus();
    else return;
    event.preventDefault();
  });
}

/** The first link of the row that the key leads to. Outside a table, the arrows are left to scroll. */
function rowAfter(focused: Element, key: string): HTMLElement | undefined {
  const step = STEPS[key];
  const row = focused.closest('.table tbody tr');
  if (!step || (!row && key.startsWith('Arrow'))) return undefined;
  const rows = [...document.querySelectorAll('.table tbody tr:has(a)')];
  return rows[row ? rows.indexOf(row) + step : 0]?.querySelector('a') ?? undefined;
}
