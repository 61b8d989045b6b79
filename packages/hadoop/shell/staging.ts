import { createHash } from 'node:crypto';
import { basename, dirname, join } from 'node:path';
import { hasCode } from '#base';
import type { RenameOptions } from '#client';
import { refusal, type Target } from './item.ts';

/** Leaves room for the suffix within the usual limit of 255. */
const MAX_STEM_BYTES = 230;
const MAX_NAMES = 100;

/** A file or directory that is filled beside its target, and takes the target's name only when it is complete. */
export class Staging {
  private constructor(
    private readonly target: Target,
    readonly path: string,
    private readonly takenNames: string[],
  ) {}

  /**
   * `make` must refuse a path that exists. A name that is taken belongs to a copy that was killed or to one that still
   * runs. Taking it over could make that copy publish our half-written work, so we use the next name instead.
   */
  static async begin<T>(target: Target, make: (path: string) => Promise<T>): Promise<[Staging, T]> {
    const name = basename(target.path);
    const stem = Buffer.byteLength(name) > MAX_STEM_BYTES ? createHash('sha256').update(name).digest('hex') : name;
    const taken: string[] = [];
    while (taken.length < MAX_NAMES) {
      const path = join(dirname(target.path), `${stem}._COPYING_${taken.length || ''}`);
      try {
        return [new Staging(target, path, taken), await make(path)];
      } catch (error) {
        if (!hasCode(error, 'ALREADY_EXISTS', 'IS_A_DIRECTORY', 'LEASE_HELD')) throw error;
        taken.push(path);
      }
    }
    throw refusal(target, `${MAX_NAMES} unfinished copies lie beside it. Remove ${stem}._COPYING_*`);
  }

  /** The copies that came before have now lost, so what they left goes. */
  async publish(options?: RenameOptions): Promise<void> {
    try {
      await this.target.fs.rename(this.path, this.target.path, options);
    } catch (error) {
      await this.abort();
      throw error;
    }
    await Promise.all(this.takenNames.map((path) => this.discard(path)));
  }

  abort(): Promise<void> {
    return this.discard(this.path);
  }

  /** What cannot be removed now is removed by the next copy. */
  private discard(path: string): Promise<void> {
    return this.target.fs.remove(path, { recursive: true }).catch(() => undefined);
  }
}

/** The path that a staged file is meant for, if `path` looks like one. */
export function stemOfStaged(path: string): string | undefined {
  return /^(.*)\._COPYING_\d*$/s.exec(path)?.[1];
}
