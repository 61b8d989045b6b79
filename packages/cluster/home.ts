import { readFileSync } from 'node:fs';
import { chmod, stat } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { errnoOf, HowdahError, makeDirectoryDurably, messageOf, writeFileDurably } from '#base';

const STICKY_BIT = 0o1000;

/** Where everything of one cluster lies. */
export class Home {
  readonly root: string;

  constructor(root = process.env.HOWDAH_HOME || join(homedir(), '.howdah')) {
    this.root = resolve(root);
  }

  path(...steps: string[]): string {
    return join(this.root, ...steps);
  }

  /** A place in the Hadoop-shaped home. It has a directory of its own because clients search all of it for jars. */
  hadoop(...steps: string[]): string {
    return this.path('hadoop', ...steps);
  }

  get siteDirectory(): string {
    return this.hadoop('etc', 'hadoop');
  }

  /** Makes the directories, closed to everyone but their owner. Safe to repeat. */
  async create(): Promise<void> {
    const refuse = (reason: string, cause?: unknown): HowdahError =>
      new HowdahError(
        'BAD_STATE',
        `Cannot keep a cluster in ${this.root}: ${reason}. Set HOWDAH_HOME to a new directory.`,
        { cause },
      );
    try {
      await makeDirectoryDurably(this.root);
      const { uid, mode } = await stat(this.root);
      if (uid !== process.getuid?.()) throw refuse('it belongs to another user');
      if (mode & STICKY_BIT || [homedir(), '/'].includes(this.root)) throw refuse('it has other uses');
      await chmod(this.root, 0o700);
      await Promise.all(['run', 'logs', 'storage'].map((name) => makeDirectoryDurably(this.path(name))));
    } catch (error) {
      throw error instanceof HowdahError ? error : refuse(messageOf(error), error);
    }
  }

  /** The content of one of the home's JSON files, if it is there. */
  read<T>(name: string): T | undefined {
    const path = this.path(name);
    try {
      return JSON.parse(readFileSync(path, 'utf8')) as T;
    } catch (error) {
      if (errnoOf(error) === 'ENOENT' || errnoOf(error) === 'ENOTDIR') return undefined;
      // The parser's own message quotes the file, which may hold a secret.
      const reason = error instanceof SyntaxError ? 'it is damaged. Restore it from a backup' : messageOf(error);
      throw new HowdahError('BAD_STATE', `Cannot read ${path}: ${reason}.`, { path });
    }
  }

  require<T>(name: string): T {
    const content = this.read<T>(name);
    if (content !== undefined) return content;
    throw new HowdahError('BAD_STATE', `${this.path(name)} is missing. Restore it from a backup of the home.`);
  }

  async write(name: string, content: unknown): Promise<void> {
    const path = this.path(name);
    try {
      await writeFileDurably(path, `${JSON.stringify(content, null, 2)}\n`);
    } catch (cause) {
      throw new HowdahError('BAD_STATE', `Cannot write ${path}: ${messageOf(cause)}.`, { path, cause });
    }
  }
}
