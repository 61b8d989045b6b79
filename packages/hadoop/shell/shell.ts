import { hasCode, HowdahError, pathError } from '#base';
import { Dfs, fileSystems, glob, hasGlobSyntax, splitUri } from '#client';
import type { Connection, FileStatus, FileSystems, Location } from '#client';
import { clientSettings, connect, defaultsToLocalFiles } from '#cluster';
import type { Properties, Settings } from '#config';
import { UsageError } from './arguments.ts';
import { childrenOf, exists, refusal, showLike, type Item, type Target } from './item.ts';
import { Output } from './output.ts';

/** Where a path with no scheme is. */
export type Side = 'default' | 'local';

/** One run of one command: how it finds paths, where it prints, and whether anything has failed. */
export class Shell {
  readonly out = new Output();
  readonly settings: Settings;
  failed = false;
  private readonly withoutCluster = fileSystems(undefined);
  private connecting: Promise<Connection> | undefined;
  private cluster: Promise<FileSystems> | undefined;

  constructor(
    readonly commandName: string,
    private readonly properties: Properties,
  ) {
    this.settings = clientSettings({ properties });
  }

  /** The cluster is looked for only when a path is on it. */
  async locate(operand: string, side: Side = 'default'): Promise<Location> {
    if (operand === '') throw new UsageError('Can not create a Path from an empty string');
    const plainScheme = side === 'local' || defaultsToLocalFiles(this.settings) ? 'file' : 'hdfs';
    if ((splitUri(operand).scheme ?? plainScheme) !== 'hdfs') return this.withoutCluster.locate(operand);
    this.cluster ??= this.connection().then((connection) => fileSystems(new Dfs(connection)));
    return (await this.cluster).locate(operand);
  }

  connection(): Promise<Connection> {
    return (this.connecting ??= connect({ properties: this.properties }));
  }

  /** What an operand matches. One that is no good as a pattern may still be a name, such as `a[1]`. */
  async matches(operand: string, side?: Side): Promise<Item[]> {
    const { fs, path } = await this.locate(operand, side);
    const asName = async (): Promise<FileStatus[]> => [await fs.stat(path)].filter((status) => status !== undefined);
    let found: FileStatus[];
    try {
      found = await glob(fs, path);
      if (found.length === 0 && hasGlobSyntax(path)) found = await asName();
    } catch (error) {
      found = hasCode(error, 'INVALID_ARGUMENT') ? await asName() : [];
      if (found.length === 0) throw error;
    }
    return found.map((status) => ({
      fs,
      path: status.path,
      status,
      shown: showLike(operand, { fs, path: status.path }),
    }));
  }

  /** What an operand matches, or else the path to create. */
  async targets(operand: string, side?: Side): Promise<Target[]> {
    const location = await this.locate(operand, side);
    const found = side === 'local' ? await this.named(operand, location) : await this.matches(operand, side);
    if (found.length > 0) return found;
    if (side !== 'local' && /[*?]/.test(operand)) throw pathError('NOT_FOUND', operand);
    return [{ ...location, shown: operand, status: undefined }];
  }

  async target(operand: string, side?: Side): Promise<Target> {
    const [target, ...more] = await this.targets(operand, side);
    if (more.length > 0) throw refusal({ ...target!, shown: operand }, 'Too many matches');
    return target!;
  }

  /** What all the operands match. Each that matches nothing is reported, and the rest go on. */
  async expand(
    operands: readonly string[],
    { side, missingIsFine }: { side?: Side; missingIsFine?: boolean } = {},
  ): Promise<Item[]> {
    const items: Item[][] = [];
    for (const operand of operands) {
      await this.attempt(async () => {
        const found = await this.matches(operand, side);
        if (found.length === 0 && !missingIsFine) throw pathError('NOT_FOUND', operand);
        items.push(found);
      });
    }
    return items.flat();
  }

  async forEach(operands: readonly string[], act: (item: Item) => Promise<unknown>): Promise<void> {
    for (const operand of operands) {
      for (const item of await this.expand([operand])) await this.attempt(() => act(item));
    }
  }

  /** With `recursive`, also for all that lies below each. */
  forEachBelow(operands: readonly string[], recursive: boolean, act: (item: Item) => Promise<unknown>): Promise<void> {
    return this.forEach(operands, recursive ? (item) => this.descend(item, act) : act);
  }

  async forEachTarget(operands: readonly string[], act: (target: Target) => Promise<void>): Promise<void> {
    for (const operand of operands) {
      await this.attempt(async () => {
        for (const target of await this.targets(operand)) await this.attempt(() => act(target));
      });
    }
  }

  /** Reports a fault of one path and carries on. A fault that every other path would meet too ends the command. */
  async attempt(work: () => Promise<unknown>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      if (!(error instanceof HowdahError) || endsCommand(error)) throw error;
      await this.report(error);
      return false;
    }
  }

  async report(error: HowdahError): Promise<void> {
    this.failed = true;
    await this.out.flush();
    process.stderr.write(`${this.commandName}: ${error.message}\n`);
  }

  /** Acts on an item and then on all below it. Like chmod -R, it follows no local link that it meets on the way. */
  private async descend(item: Item, act: (item: Item) => Promise<unknown>): Promise<void> {
    await this.attempt(() => act(item));
    if (!item.status.isDirectory) return;
    await this.attempt(async () => {
      for (const child of await childrenOf(item)) if (!child.status.isSpecial) await this.descend(child, act);
    });
  }

  private async named(operand: string, location: Location): Promise<Item[]> {
    const target = { ...location, shown: showLike(operand, location), status: await location.fs.stat(location.path) };
    return exists(target) ? [target] : [];
  }
}

function endsCommand({ code, path }: HowdahError): boolean {
  if (code === 'BAD_STATE') return path === undefined;
  return ['UNAVAILABLE', 'UNAUTHENTICATED', 'TIMED_OUT', 'SAFE_MODE', 'CANCELLED', 'NO_SPACE'].includes(code);
}
