import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import protobuf from 'protobufjs';

/** Turns proto/ into TypeScript types, and into descriptors that load without parsing. */
export function generateContracts(): void {
  generate('proto', 'howdah', 'packages/rpc/generated');
  generate('proto/hadoop', 'hadoop', 'packages/gateway/hdfs/generated');
}

function generate(directory: string, protoPackage: string, out: string): void {
  const protos = readdirSync(directory)
    .filter((name) => name.endsWith('.proto'))
    .map((name) => join(directory, name));
  const digest = createHash('sha256');
  for (const file of [...protos, 'scripts/generate-contracts.ts']) digest.update(readFileSync(file));
  const stamp = join(out, `${digest.digest('hex')}.stamp`);
  if (existsSync(stamp)) return;

  rmSync(out, { recursive: true, force: true });
  const decoding = ['--longs=Number', '--enums=String', '--defaults', '--oneofs', '--includeComments'];
  const naming = ['--inputTemplate=%sInit', '--outputTemplate=%s', '--importFileExtension=.ts'];
  execFileSync(
    'node_modules/.bin/proto-loader-gen-types',
    [...decoding, ...naming, '--grpcLib=@grpc/grpc-js', `--outDir=${out}`, ...protos],
    { stdio: 'inherit' },
  );
  const exports = readdirSync(join(out, protoPackage)).map(
    (name) => `export type * from './${protoPackage}/${name}';\n`,
  );
  writeFileSync(join(out, 'index.ts'), exports.join(''));
  writeFileSync(join(out, 'descriptor.json'), JSON.stringify(protobuf.loadSync(protos).toJSON()));
  writeFileSync(stamp, '');
}
