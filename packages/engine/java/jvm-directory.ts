import { copyFileSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { symlinkSync, writeFileSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { basename, dirname, join, resolve } from 'node:path';
import { jarsIn, JAVA_FILES, javaConfigurationFiles, type TaskConnection } from '#client';
import type { Properties } from '#config';
import type { AttemptRequest } from '../protocol.ts';

/** A JVM cannot change its working directory, so it has one of its own, which is made as new for each attempt. */
export class JvmDirectory {
  readonly work: string;
  readonly temporary: string;
  readonly site: string;
  readonly connectionFile: string;
  readonly credentialFile: string;
  private readonly root: string;

  constructor(lastingDirectory: string) {
    this.root = mkdtempSync(join(lastingDirectory, 'jvm-'));
    this.work = join(this.root, 'work');
    this.temporary = join(this.root, 'tmp');
    this.site = join(this.root, 'site');
    this.connectionFile = join(this.root, 'connection.json');
    this.credentialFile = join(this.root, 'credential');
    for (const directory of [this.work, this.temporary, this.site]) mkdirSync(directory);
  }

  /** For code that makes a Configuration of its own. */
  writeSite(properties: Properties): void {
    for (const [name, content] of Object.entries(javaConfigurationFiles(properties, 'WARN')))
      writeFileSync(join(this.site, name), content);
  }

  prepareFor({ filesDirectory, connectionFile }: AttemptRequest, { caller }: TaskConnection): void {
    for (const directory of [this.work, this.temporary])
      for (const name of readdirSync(directory)) rmSync(join(directory, name), { recursive: true, force: true });
    for (const name of readdirSync(filesDirectory)) symlinkSync(join(filesDirectory, name), join(this.work, name));
    copyFileSync(connectionFile!, this.connectionFile);
    writeFileSync(this.credentialFile, caller.credential, { mode: 0o600 });
  }

  /** Relative, since the JVM's archive of shared classes is only good for the very paths that it was made with. */
  runtimeJars(): string[] {
    const lib = join(JAVA_FILES.runtime, 'lib');
    return jarsIn(join(this.work, lib)).map((path) => join(lib, basename(path)));
  }

  /** The job's own class path, in the order that YARN gives it. */
  async jobClassPath(further: readonly string[]): Promise<string[]> {
    const jar = join(this.work, JAVA_FILES.jar);
    const unpacked = join(this.root, 'jar');
    const ofJar = existsSync(jar) ? await unpackNested(jar, unpacked) : [];
    return [
      ...new Set([this.work, ...ofJar, ...jarsIn(this.work), ...further.map((name) => resolve(this.work, name))]),
    ];
  }

  remove(): void {
    rmSync(this.root, { recursive: true, force: true });
  }
}

/** A job's jar may hold further jars in lib/, and classes in classes/. Returns the class path of it all. */
async function unpackNested(jar: string, directory: string): Promise<string[]> {
  const zip = await (await import('yauzl')).default.fromBufferPromise(readFileSync(jar));
  for await (const entry of zip.eachEntry()) {
    if (!/^(classes|lib)\/.*[^/]$/s.test(entry.fileName)) continue;
    const path = join(directory, entry.fileName);
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, await zip.openReadStreamPromise(entry));
  }
  return [jar, join(directory, 'classes'), ...jarsIn(join(directory, 'lib'))];
}
