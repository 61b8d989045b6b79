import { HowdahError, KIB } from '#base';
import type { MapOutput, Run } from '#engine';
import type { proto } from '#rpc';
import { openTaskFile } from './task-files.ts';

const PIECE_BYTES = 256 * KIB;

/** Where the tracker knows an output to be. The paths in the output itself are only the task's word. */
interface Origin {
  directory: string;
  uid: number;
}

/** The output of one job's maps that ran on this tracker. To the tracker, each segment is just ranges of a file. */
export class MapOutputs {
  private readonly byAttempt = new Map<string, MapOutput & Origin>();
  bytes = 0;

  add(attemptId: string, output: MapOutput, origin: Origin): void {
    this.byAttempt.set(attemptId, { ...output, ...origin });
    for (const runs of output.segments) for (const run of runs) this.bytes += run.length;
  }

  /** `undefined` if that output is not here, which must never be taken for an empty segment. */
  segment(attemptId: string, partition: number): Run[] | undefined {
    return this.byAttempt.get(attemptId)?.segments[partition]?.map((run) => ({ ...run, mapAttemptId: attemptId }));
  }

  /** Forgets them all, and returns their directories. */
  clear(): string[] {
    const paths = [...this.byAttempt.values()].map(({ directory }) => directory);
    this.byAttempt.clear();
    this.bytes = 0;
    return paths;
  }

  async *serve({ mapAttemptIds, partition }: proto.FetchSegmentsRequest): AsyncGenerator<proto.SegmentPieceInit> {
    for (const mapAttemptId of mapAttemptIds) {
      const runs = this.segment(mapAttemptId, partition);
      if (!runs) throw new HowdahError('NOT_FOUND', `The output of ${mapAttemptId} is not on this TaskTracker.`);
      const { uid } = this.byAttempt.get(mapAttemptId)!;
      yield { mapAttemptId, runLengths: runs.map(({ length }) => length) };
      for (const run of runs) for await (const data of readRun(run, uid)) yield { data };
    }
  }
}

async function* readRun({ path, offset, length }: Run, uid: number): AsyncGenerator<Buffer> {
  const file = await openTaskFile(path, uid);
  yield* file.createReadStream({ start: offset, end: offset + length - 1, highWaterMark: PIECE_BYTES });
}
