import { createHash, randomUUID } from 'node:crypto';
import { basename, join, relative } from 'node:path/posix';
import { HowdahError, MIB } from '#base';
import type { proto } from '#rpc';
import type { FileStatus, FileSystem } from '../fs/file-system.ts';
import type { FileSystems } from '../fs/file-systems.ts';

/** Up to this much travels with the job itself, which saves a trip through the file system. */
const MAX_INLINE_BYTES = 4 * MIB;
const MAX_FILES = 10_000;
const ARCHIVE_FORMATS = { zip: /\.(zip|jar)$/i, tar: /\.tar$/i, tgz: /\.(tar\.gz|tgz)$/i };
const PLAIN = { path: '', content: Buffer.alloc(0), archiveFormat: '', archiveKey: '' };

export type Shipment = Pick<proto.JobSpec, 'files' | 'uploadDirectory'>;

/** Gathers the files that tasks find in their working directory. */
export class Shipper {
  private readonly shipment: Shipment;
  private readonly sourceByName = new Map<string, string>();
  private inlineBytes = 0;

  /** Without an `uploadDirectory`, one is made if it is needed. */
  constructor(
    private readonly fileSystems: FileSystems,
    uploadDirectory = '',
  ) {
    this.shipment = { files: [], uploadDirectory };
  }

  /** Hands the shipment to `submit`. If that is refused, nothing that was uploaded stays behind. */
  async ship<T>(
    files: readonly string[],
    archives: readonly string[],
    submit: (shipment: Shipment) => Promise<T>,
  ): Promise<T> {
    try {
      for (const source of files) await this.addSource(source, false);
      for (const source of archives) await this.addSource(source, true);
      return await submit(this.shipment);
    } catch (error) {
      const { uploadDirectory } = this.shipment;
      if (uploadDirectory)
        await this.fileSystems.default.remove(uploadDirectory, { recursive: true }).catch(() => undefined);
      throw error;
    }
  }

  async addContent(name: string, content: Buffer): Promise<void> {
    await this.addBytes(name, content.length, [content]);
  }

  /** `source` is a local path or a URI, with `#name` after it if tasks should know it by another name. */
  private async addSource(source: string, isArchive: boolean): Promise<void> {
    const { local } = this.fileSystems;
    const hasLink = source.includes('#') && !(await local.stat(source));
    const where = hasLink ? source.slice(0, source.lastIndexOf('#')) : source;
    const { fs, path } = this.fileSystems.locate(where, local);
    const name = hasLink ? source.slice(where.length + 1) : basename(path);
    const status = await fs.stat(path);
    if (!status) throw new HowdahError('NOT_FOUND', `File ${where} does not exist.`, { path });

    const earlier = this.sourceByName.get(name);
    if (earlier === fs.uri + path) return;
    if (earlier !== undefined) {
      const message = `Both ${earlier} and ${where} would be shipped as ${name}. Give one another name with #name.`;
      throw new HowdahError('INVALID_ARGUMENT', message);
    }
    this.sourceByName.set(name, fs.uri + path);
    for await (const file of filesUnder(fs, status))
      await this.addFile(join(name, relative(path, file.path)), fs, file);

    // Hadoop ships an archive of any other kind as it is.
    const format = Object.entries(ARCHIVE_FORMATS).find(
      ([, ending]) => isArchive && !status.isDirectory && ending.test(path),
    );
    if (format)
      Object.assign(this.shipment.files.at(-1)!, {
        archiveFormat: format[0],
        archiveKey: await this.identify(fs, status),
      });
  }

  /** A file in the cluster cannot change without this changing. A local one is uploaded anew each time, so its content must tell. */
  private async identify(fs: FileSystem, { path, inodeId, modifiedMs, length }: FileStatus): Promise<string> {
    if (fs !== this.fileSystems.local) return [inodeId, modifiedMs, length].join();
    const hash = createHash('sha256');
    for await (const chunk of (await fs.open(path)).read()) hash.update(chunk);
    return hash.digest('hex');
  }

  private async addFile(name: string, fs: FileSystem, { path, length }: FileStatus): Promise<void> {
    if (this.shipment.files.length >= MAX_FILES) {
      throw new HowdahError('LIMIT_EXCEEDED', `A job can ship at most ${MAX_FILES} files, and ${path} is one more.`);
    }
    if (fs === this.fileSystems.default) this.shipment.files.push({ ...PLAIN, name, path });
    else await this.addBytes(name, length, (await fs.open(path)).read());
  }

  private async addBytes(name: string, length: number, chunks: AsyncIterable<Buffer> | Buffer[]): Promise<void> {
    const { shipment } = this;
    const fs = this.fileSystems.default;
    if (this.inlineBytes + length <= MAX_INLINE_BYTES || fs === this.fileSystems.local) {
      const parts: Buffer[] = [];
      for await (const chunk of chunks) parts.push(chunk);
      this.inlineBytes += length;
      shipment.files.push({ ...PLAIN, name, content: Buffer.concat(parts) });
      return;
    }
    if (!shipment.uploadDirectory) {
      shipment.uploadDirectory = join(fs.workingDirectory, `.howdah-upload-${randomUUID()}`);
      await fs.mkdir(shipment.uploadDirectory, { recursive: true, mode: 0o700 });
    }
    const path = join(shipment.uploadDirectory, String(shipment.files.length));
    const writer = await fs.create(path);
    for await (const chunk of chunks) await writer.write(chunk);
    await writer.close();
    shipment.files.push({ ...PLAIN, name, path });
  }
}

async function* filesUnder(fs: FileSystem, status: FileStatus): AsyncGenerator<FileStatus> {
  if (!status.isDirectory) yield status;
  else for await (const child of fs.list(status.path)) yield* filesUnder(fs, child);
}
