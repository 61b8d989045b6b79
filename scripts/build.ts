// Node spends more time finding modules than running them, so everything without a native part is bundled.
// Rolldown does it, because esbuild turns top-level constants into variables, which V8 cannot fold into hot loops.
import { execFileSync } from 'node:child_process';
import { chmodSync, rmSync, writeFileSync } from 'node:fs';
import { build as buildForBrowsers } from 'esbuild';
import { build, type OutputOptions } from 'rolldown';
import { generateContracts } from './generate-contracts.ts';

const NOT_BUNDLED = ['level', 'esbuild', 'pino', '@node-rs/crc32', 'snappy', 'lz4-napi', 'testcontainers'];

async function bundle(input: Record<string, string>, output: OutputOptions = {}): Promise<void> {
  await build({
    input,
    platform: 'node',
    preserveEntrySignatures: output.format === 'cjs' ? 'allow-extension' : 'exports-only',
    external: NOT_BUNDLED,
    transform: { target: 'node20.19' },
    // A module that only defines things is left out of a command that does not use them.
    treeshake: { moduleSideEffects: (id) => !/\/packages\/.*\.ts$/.test(id) || id.includes('node_modules') },
    output: { dir: 'dist', format: 'esm', comments: { legal: true, jsdoc: false }, ...output },
  });
}

/** A quick build leaves old chunks in place, since running daemons may still load them. */
const forRelease = process.argv.includes('--release');
if (forRelease) rmSync('dist', { recursive: true, force: true });

generateContracts();
await bundle({
  commands: 'packages/cli/commands.ts',
  index: 'packages/index.ts',
  testing: 'packages/cluster/testing.ts',
  'distcp-task': 'packages/hadoop/distcp/task.ts',
});
// On its own, since V8 does not treat what one chunk imports from another as constant either.
await bundle({ task: 'packages/engine/main.ts' });
await bundle({ 'job-api': 'packages/client/jobs/job-api.ts' });
await bundle({ 'distcp-job': 'packages/hadoop/distcp/job.ts' });
await bundle({ howdah: 'packages/cli/main.ts' });
// The shell again, as one file of CommonJS, which is what a V8 code cache can hold. Only its codecs are apart.
await bundle(
  { shell: 'packages/cli/shell-bundle.ts' },
  {
    format: 'cjs',
    entryFileNames: '[name].cjs',
    chunkFileNames: 'shell-[name]-[hash].cjs',
    dynamicImportInCjs: false,
    strict: true,
    // One other character makes the whole source slow to decode.
    minify: { compress: false, mangle: false, codegen: { removeWhitespace: false, asciiOnly: true } },
  },
);
chmodSync('dist/howdah.js', 0o755);
// Rolldown does not bundle CSS.
await buildForBrowsers({
  entryPoints: [
    { in: 'packages/web/main.tsx', out: 'app' },
    { in: 'packages/web/styles/app.css', out: 'app' },
    'packages/web/index.html',
    'packages/web/icon.svg',
  ],
  loader: { '.html': 'copy', '.svg': 'copy' },
  tsconfig: 'packages/web/tsconfig.json',
  outdir: 'dist/web',
  format: 'esm',
  bundle: true,
  minify: true,
});

if (forRelease) {
  execFileSync('node_modules/.bin/tsc', ['--project', 'tsconfig.types.json'], { stdio: 'inherit' });
  writeFileSync(
    'dist/types/package.json',
    JSON.stringify({ type: 'module', imports: { '#*': './packages/*/index.d.ts' } }),
  );
}
