import { join } from 'node:path/posix';
import { HowdahError } from '#base';
import { inheritedVariables, JAVA_FILES, Shipper, splitUri, type JobClient } from '#client';
import { checkProperty, SETTINGS, Settings, type Properties } from '#config';
import type { proto } from '#rpc';
import { commandWords } from '../streaming/command-words.ts';
import { uploadRuntime } from './runtime-upload.ts';
import { siteProperties } from './site.ts';

/** What a task takes besides the memory that Hadoop reckons with: the engine's process, and a JVM's that is reused. */
const OVERHEAD_MIB = 512;
/** What YARN puts in place of Hadoop's placeholder. */
const ADD_OPENS = ['<ADD_OPENS>', '--add-opens=java.base/java.lang=ALL-UNNAMED'] as const;

/** Properties that would change a job's result or its safety, with the value at which they change nothing. */
const UNSUPPORTED_PROPERTIES: Properties = {
  'mapreduce.job.encrypted-intermediate-data': 'false',
  'mapreduce.map.failures.maxpercent': '0',
  'mapreduce.reduce.failures.maxpercent': '0',
  'mapreduce.map.skip.maxrecords': '0',
  'mapreduce.reduce.skip.maxgroups': '0',
};

interface JvmWishes {
  options: string;
  memoryMib: number;
}

/** A job whose files Hadoop's client has put in the cluster, as the adapter describes it. */
export interface StagedJob {
  jobId: string;
  directory: string;
  /** A URI, or empty. */
  jar: string;
  properties: Properties;
  splits: { offset: number; bytes: number; hosts: string[] }[];
  reducers: number;
  map: JvmWishes;
  reduce: JvmWishes;
  /** Each as `uri#name`. */
  files: string[];
  archives: string[];
  classPath: string[];
  /** Base64. */
  secrets: string;
}

export class JavaSubmitter {
  private runtime: Promise<string> | undefined;

  constructor(private readonly client: JobClient) {}

  /** Returns the id for a job. Meanwhile the runtime is uploaded, if it must be, while the driver stages the rest. */
  async begin(): Promise<string> {
    const jobId = await this.client.newJobId();
    const upload = (): Promise<string> => uploadRuntime(this.client.fileSystems.default);
    this.runtime = this.runtime?.then(upload, upload) ?? upload();
    this.runtime.catch(() => undefined);
    return jobId;
  }

  async submit(job: StagedJob): Promise<proto.JobStatus> {
    const { fileSystems } = this.client;
    const { jobId, directory, splits, reducers } = job;
    const settings = settingsOf(job);
    const shipped = (path: string, name: string): string => `${splitUri(path).scheme ? '' : 'hdfs://'}${path}#${name}`;
    const files = [
      shipped(join(directory, 'job.xml'), JAVA_FILES.configuration),
      shipped(join(directory, 'job.split'), JAVA_FILES.splits),
      ...(job.jar ? [shipped(job.jar, JAVA_FILES.jar)] : []),
      ...job.files,
    ];
    const archives = [shipped(await this.runtime!, JAVA_FILES.runtime), ...job.archives];
    const maps = splits.map(({ offset, bytes, hosts }) => ({
      hosts,
      splits: [{ start: offset, end: offset + Math.min(Math.max(0, bytes), 2 ** 50) }],
    }));
    const output = settings.get('outputPath');
    const shipper = new Shipper(fileSystems, directory);
    await shipper.addContent(JAVA_FILES.secrets, Buffer.from(job.secrets, 'base64'));
    return shipper.ship(files, archives, (shipment) =>
      this.client.submit(
        {
          ...shipment,
          name: settings.get('jobName'),
          steps: [{ inputs: [], reducers, totalOrder: false }],
          output: output.startsWith(`${fileSystems.default.uri}/`) ? splitUri(output).path : output,
          overwrite: false,
          properties: settings.toProperties(),
          environment: inheritedVariables(),
          streaming: null,
          java: {
            classPath: job.classPath,
            mapJvmOptions: commandWords(job.map.options.replace(...ADD_OPENS)),
            reduceJvmOptions: commandWords(job.reduce.options.replace(...ADD_OPENS)),
            site: siteProperties(this.client.settings, fileSystems.default.uri),
          },
        },
        { jobId, plan: { maps, reducers, inputFiles: 0 } },
      ),
    );
  }
}

/** A value that Howdah would not take for a job of its own, such as a user's class, is Java's business alone. */
function settingsOf({ properties, map, reduce }: StagedJob): Settings {
  for (const [name, harmless] of Object.entries(UNSUPPORTED_PROPERTIES)) {
    const value = properties[name] ?? harmless;
    if (value.trim().toLowerCase() !== harmless)
      throw new HowdahError('UNSUPPORTED', `${name}=${value} is not supported, and must not be ignored.`);
  }
  const limit = ({ memoryMib }: JvmWishes): string =>
    String(Math.max(Number(SETTINGS.mapMemoryMib.default), memoryMib + OVERHEAD_MIB));
  return new Settings(Object.fromEntries(Object.entries(properties).filter(isValid)), {
    [SETTINGS.mapMemoryMib.name]: limit(map),
    [SETTINGS.reduceMemoryMib.name]: limit(reduce),
  });
}

function isValid([name, value]: [string, string]): boolean {
  try {
    checkProperty(name, value);
    return true;
  } catch {
    return false;
  }
}
