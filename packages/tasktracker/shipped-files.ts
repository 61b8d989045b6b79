import { isUtf8 } from 'node:buffer';
import { mkdir, readFile, stat, symlink, writeFile } from 'node:fs/promises';
import { dirname, join, normalize } from 'node:path';
import pMap from 'p-map';
import { MIB } from '#base';
import type { FileSystem } from '#client';
import type { proto } from '#rpc';
import type { ArchiveCache } from './archive-cache.ts';
import { removeTree } from './remove-tree.ts';
import { OWN_ACCOUNT, type TaskAccount } from './task-account.ts';

const COPIES_AT_ONCE = 8;
const MAX_SCRIPT_BYTES = 16 * MIB;
/** Hadoop makes every shipped file executable, and scripts rely on it. */
const SHIPPED_MODE = 0o700;

/** Copies a job's shipped files to this host, once for all its tasks. */
export async function localize(
  job: { id: string; user: string; spec: proto.JobSpec; filesDirectory: string },
  fs: FileSystem,
  archives: ArchiveCache,
  account: TaskAccount = OWN_ACCOUNT,
): Promise<void> {
  const { spec, filesDirectory: directory } = job;
  const commandWords = new Set(
    Object.values(spec.streaming ?? {})
      .flat()
      .map((word) => normalize(word as string)),
  );
  await removeTree(directory);
  await mkdir(directory, { recursive: true, mode: 0o700 });
  const links: [archive: string, path: string][] = [];
  await pMap(
    spec.files,
    async (file) => {
      const { name, path, content, archiveFormat } = file;
      const download = async (to: string): Promise<void> =>
        writeFile(to, path ? (await fs.open(path)).read() : content, { mode: SHIPPED_MODE });
      const target = join(directory, name);
      await mkdir(dirname(target), { recursive: true });
      if (archiveFormat) links.push([await archives.acquire(job, file, download, account), target]);
      else await download(target);
      if (!archiveFormat && commandWords.has(name)) await mendScript(target);
    },
    { concurrency: COPIES_AT_ONCE },
  );
  // Last, or a file named as if it were inside an archive would be written through that archive's own links.
  for (const [archive, path] of links) await symlink(archive, path);
  await account.handOver(directory);
}

/** A script saved on Windows has a byte order mark or CRLF, which neither the kernel nor a shell accepts. */
async function mendScript(path: string): Promise<void> {
  if ((await stat(path)).size > MAX_SCRIPT_BYTES) return;
  const bytes = await readFile(path);
  const text = new TextDecoder().decode(bytes).replaceAll('\r\n', '\n');
  const isScript = isUtf8(bytes) && (text.startsWith('#!') || path.endsWith('.sh'));
  const firstLine = bytes.toString('latin1', 0, bytes.indexOf('\n'));
  if (isScript && /^\xef\xbb\xbf|\r$/.test(firstLine)) await writeFile(path, text);
}

/** Makes a directory for one attempt's code to run in, with a link to each shipped file. */
export async function makeWorkDirectory(spec: proto.JobSpec, filesDirectory: string, directory: string): Promise<void> {
  await mkdir(directory, { recursive: true, mode: 0o700 });
  const names = new Set(spec.files.map(({ name }) => name.split('/')[0]!));
  await Promise.all([...names].map((name) => symlink(join(filesDirectory, name), join(directory, name))));
}
