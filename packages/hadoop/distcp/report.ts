import { join } from 'node:path/posix';
import type { Location } from '#client';
import { formatCounters, log } from '../streaming/job-log.ts';
import { counted } from '../terminal.ts';
import type { Outcome, Recorder } from './copier.ts';

export const OWNERS_NOT_KEPT = 'Owners Not Preserved';
const MARKS = { Copied: 'FILE_COPIED', Skipped: 'SKIP', Failed: 'FAIL_COPY' };
const LINES_PER_WRITE = 10_000;

export function say(level: 'INFO' | 'WARN' | 'ERROR', message: string): void {
  log(level, 'tools.DistCp', message);
}

/** Gathers what a copy has done, wherever it ran. */
export class Report implements Recorder {
  readonly failedTargetUris = new Set<string>();
  private readonly counters = new Map<string, number>();
  private readonly lines: string[] = [];

  count(name: string, amount: number): void {
    this.counters.set(name, (this.counters.get(name) ?? 0) + amount);
  }

  note({ kind, sourceUri, targetUri, reason }: Outcome): void {
    const line = `${MARKS[kind]}: ${sourceUri} --> ${targetUri}${reason === undefined ? '' : `: ${reason}`}`;
    this.lines.push(line);
    if (kind !== 'Failed') return;
    this.failedTargetUris.add(targetUri);
    say('WARN', line);
  }

  print(): void {
    const counters = [...this.counters].map(([name, value]) => ({ group: 'DistCp Counters', name, value }));
    say('INFO', formatCounters(counters.toSorted((a, b) => (a.name < b.name ? -1 : 1))));
    const [failed, disowned] = [this.counters.get('Files Failed'), this.counters.get(OWNERS_NOT_KEPT)];
    if (failed) say('WARN', `${counted(failed, 'file')} could not be copied, which -i passed over.`);
    if (disowned) say('WARN', `${counted(disowned, 'path')} lost the owner or group, which only a superuser may set.`);
  }

  async store({ fs, path }: Location): Promise<void> {
    const writer = await fs.create(join(path, 'part-m-00000'), { parents: true, overwrite: true });
    for (let first = 0; first < this.lines.length; first += LINES_PER_WRITE) {
      await writer.write(Buffer.from(`${this.lines.slice(first, first + LINES_PER_WRITE).join('\n')}\n`));
    }
    await writer.close();
  }
}
