import { existsSync, mkdirSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { installedPath } from '#base';
import { prose, sortedLines, wordCounts } from '../support/jobs.ts';
import { copySources, sharedDirectory, shell, TOOLS } from '../support/package.ts';

const at = sharedDirectory();
const TEXT = prose(500);
const TSC = installedPath('node_modules/.bin/tsc');

const PROGRAM = `import { connect, HowdahError, job, type Emit, type JobStatus } from 'howdah';
import { startContainerCluster, startTestCluster, testJob, type ContainerCluster } from 'howdah/testing';

const lengths = job({
  map(line, emit: Emit<number, number>) {
    emit(line.length, 1);
    // @ts-expect-error A key must be what Emit says.
    if (line === 'never') emit('text', 1);
  },
  combine: (a, b) => a + b,
});
const cluster = await startTestCluster();
const client = await connect({ home: cluster.home });
await client.fs.writeFile('/tmp/in', 'to be or not to be\\n');
const module = 'node_modules/howdah/examples/wordcount.ts';
const status: JobStatus = await (await client.jobs.submit({ module, inputs: ['/tmp/in'], output: '/tmp/out' })).wait();
// @ts-expect-error A state is not any text.
if (status.state === 'DONE') throw new Error();
const page = await cluster.bash('curl -fsSL "$HOWDAH_WEB_URL/"{,assets/app.js}');
console.log(JSON.stringify({
  state: status.state,
  counts: (await cluster.run(['fs', '-cat', '/tmp/out/part-*'])).stdout,
  unit: (await testJob(lengths, ['ab', 'cd'])).lines,
  hasPage: page.code === 0 && page.stdout.includes('<script'),
  containers: await startContainerCluster().then((started: ContainerCluster) => started.stop(), (error) => error instanceof HowdahError && error.message),
}));
client.close();
await cluster.stop();
`;

beforeAll(async () => {
  copySources(at('source'));
  await shell('git init -q && git add -A && git -c user.name=test -c user.email=test@example.com commit -qm test', {
    cwd: at('source'),
  });
  symlinkSync(installedPath('node_modules'), at('source/node_modules'));
  await shell(`npm pack --silent && mv howdah-*.tgz ${at('howdah.tgz')}`, { cwd: at('source') });
  await newProject('packed', at('howdah.tgz'));
}, 300_000);

async function newProject(name: string, spec: string): Promise<void> {
  mkdirSync(at(name));
  writeFileSync(at(name, 'package.json'), JSON.stringify({ type: 'module', private: true }));
  writeFileSync(at(name, 'text'), TEXT);
  writeFileSync(at(name, 'program.ts'), PROGRAM);
  await shell(`npm install ${spec} @types/node@20`, { cwd: at(name) });
}

/** The README's first steps, with a home directory of their own. */
async function expectWordCount(nodeDirectory: string, account?: string): Promise<void> {
  const home = mkdtempSync(at('user-'));
  if (account) await shell(`chown ${account} ${home}; cp ${nodeDirectory}/node ${home}`);
  const run = (script: string) =>
    shell(account ? `setpriv --reuid=${account} --regid=nogroup --clear-groups bash -e` : 'bash -e', {
      cwd: at('packed'),
      input: script,
      // The account may not be let into Node's own directory, so it has a copy.
      env: { HOME: home, PATH: `${at('packed/node_modules/.bin')}:${account ? home : nodeDirectory}:/usr/bin:/bin` },
    });
  onTestFinished(async () => {
    await run('howdah stop');
  });
  const output = await run(`howdah start --ports auto >&2
    howdah fs -put text text
    howdah run node_modules/howdah/examples/wordcount.ts text counts
    eval "$(howdah env)"
    mapred streaming -input counts -output copy -mapper cat >&2
    hadoop fs -cat 'copy/part-*'
    howdah health >&2`);
  expect(sortedLines(output)).toEqual(wordCounts(TEXT));
  expect(await run('howdah stop >&2; howdah jps')).toBe('');
}

async function expectTypedProgram(project: string): Promise<void> {
  const options = '--strict --module nodenext --target es2023 --types node --rootDir . --outDir .';
  const output = await shell(`${TSC} ${options} program.ts && node program.js`, { cwd: at(project) });
  expect(JSON.parse(output)).toEqual({
    state: 'SUCCEEDED',
    counts: 'be\t2\nnot\t1\nor\t1\nto\t2\n',
    unit: ['2\t2'],
    hasPage: true,
    containers: expect.stringContaining('npm install --save-dev testcontainers'),
  });
}

test('the packed package runs jobs for an ordinary user', () =>
  expectWordCount(dirname(process.execPath), process.getuid!() === 0 ? 'nobody' : undefined));

test.skipIf(!existsSync(TOOLS))('it does on the current LTS release too (needs .ci/install-deploy)', () =>
  expectWordCount(TOOLS),
);

test('a program that imports it is type-checked, and runs', () => expectTypedProgram('packed'));

test('it holds all that Java, systemd and Docker need', async () => {
  const wanted = await shell('git ls-files java deploy docker-compose.yml .dockerignore', { cwd: at('source') });
  const paths = sortedLines(wanted);
  expect(paths.filter((path) => path.endsWith('.java'))).not.toEqual([]);
  for (const path of paths) {
    expect(readFileSync(at('packed/node_modules/howdah', path))).toEqual(readFileSync(at('source', path)));
  }
});

test.runIf(process.env.GIT_INSTALL)(
  'a git URL installs, and runs jobs (needs GIT_INSTALL=1)',
  { timeout: 300_000 },
  async () => {
    await newProject('cloned', `git+file://${at('source')}`);
    await expectTypedProgram('cloned');
  },
);
