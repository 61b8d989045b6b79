import { expect, test } from 'vitest';
import { GIB } from '#base';
import { diagnose } from './diagnose.ts';

const disk = { path: '/data', freeBytes: 50 * GIB, totalBytes: 100 * GIB, volatile: false, problem: '' };

function soundSurvey() {
  const daemon = (name: string, host: string, port: number) => ({
    name,
    role: name.toLowerCase(),
    host,
    address: `${host}:${port}`,
    version: '1.2.0',
    health: { ready: true, reason: '' },
    clock: { aheadMs: 0, doubtMs: 1 },
    examination: {
      version: '1.2.0',
      nodeVersion: '24.1.0',
      disks: [{ ...disk }],
      unreachable: {},
      interpreters: { python3: '3.11.2', java: '17.0.9' },
      maxOpenFiles: 65_536,
    },
  });
  return {
    command: 'howdah',
    version: '1.2.0',
    homeRoot: '/home',
    kind: 'several hosts',
    takenPorts: [],
    disk,
    interpreters: {},
    daemons: [daemon('NameNode', 'a', 8920), daemon('TaskTracker', 'b', 8925), daemon('TaskTracker', 'c', 8925)],
    storage: { nodes: [], safeMode: '', blocks: 9, missingBlocks: 0, underReplicatedBlocks: 0 },
  };
}

/** Each story changes the survey, or its last daemon, and gives all that is then reported. */
const STORIES: [change: (last, survey) => unknown, ...faults: string[]][] = [
  [() => undefined],
  [(c) => (c.clock.aheadMs = 8000), "warning clocks The clock of c is 8 s ahead of the NameNode's."],
  [(c) => (c.clock.aheadMs = -90_000), "problem clocks The clock of c is 90 s behind the NameNode's."],
  [(c) => (c.clock = { aheadMs: 8000, doubtMs: 4000 })],
  [
    (c) => (c.examination.version = '1.3.0'),
    'warning versions Daemons on c run Howdah 1.3.0, and this command is 1.2.0.',
  ],
  [
    (c) => (c.examination.version = '2.0.0'),
    'problem versions Daemons on c run Howdah 2.0.0, and this command is 1.2.0.',
  ],
  [(c) => (c.examination.disks[0].freeBytes = 5 * GIB), 'warning disks On c, the disk of /data has 5'],
  [(c) => (c.examination.disks[0].freeBytes = 0), 'problem disks On c, the disk of /data has 0'],
  [(c) => (c.examination.disks[0].volatile = true), 'warning disks On c, /data is in memory'],
  [
    (c) => c.examination.disks.push({ ...disk, path: '/b', totalBytes: 0, problem: 'EROFS' }),
    'problem disks On c, /b cannot be written to (EROFS).',
  ],
  [(c) => (c.examination.maxOpenFiles = 1024), 'warning limits On c, a daemon may have only 1024'],
  [(c) => delete c.examination.interpreters.java, 'warning interpreters Tasks on c will not find java.'],
  [(c) => (c.examination.interpreters.python3 = '3.11.9')],
  [(c) => (c.examination.interpreters.python3 = '3.9.2'), 'warning interpreters python3 is 3.11 on b, and 3.9 on c.'],
  [(c) => (c.examination.interpreters.java = '1.8.0'), 'warning interpreters java is 17 on b, and 8 on c.'],
  [
    (c) => (c.examination.unreachable = { 'b:8925': 'ETIMEDOUT' }),
    'problem network From c, the TaskTracker of b cannot be reached at b:8925 (ETIMEDOUT).',
  ],
  [(_, { storage }) => (storage.missingBlocks = 2), 'problem blocks Blocks with no good copy: 2 of 9.'],
  [
    (_, { storage }) => storage.nodes.push({ location: { host: 'b' }, failedDisks: ['/disk2: EIO'] }),
    'problem disks A disk of b is out of use: /disk2: EIO',
  ],
];

test.each(STORIES.map(([change, ...faults]) => ({ change, faults })))(
  'the doctor finds $faults',
  ({ change, faults }) => {
    const survey = soundSurvey();
    change(survey.daemons.at(-1), survey);
    const found = diagnose(survey).filter(({ level }) => level !== 'ok');
    expect(found.map(({ level, topic, text }) => `${level} ${topic} ${text}`)).toEqual(
      faults.map((fault) => expect.stringContaining(fault)),
    );
    expect(found.filter(({ remedy }) => !remedy)).toEqual([]);
  },
);
