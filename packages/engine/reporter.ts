import { HowdahError } from '#base';
import type { proto } from '#rpc';

/** Hadoop's names for these, which clients look for in the log. */
export const FRAMEWORK = 'Map-Reduce Framework';
export const BYTES_READ = ['File Input Format Counters', 'Bytes Read'] as const;
export const BYTES_WRITTEN = ['File Output Format Counters', 'Bytes Written'] as const;

const MAX_NAME_CHARACTERS = 256;
const MAX_NOTE_CHARACTERS = 1000;

export interface Progress {
  fraction: number;
  inputBytes: number;
  note: string;
  counters: proto.Counter[];
  /** Rises whenever the attempt reads, writes or reports. */
  activity: number;
}

/** What an attempt has to say about itself. */
export class Reporter {
  /** The size of the attempt's input, and how much of it has been read. */
  inputBytes = 0;
  bytesDone = 0;
  /** The part of the input being worked on, for the message if the attempt fails. */
  position = '';
  activity = 0;
  private note = '';
  private readonly groups = new Map<string, Map<string, proto.Counter>>();
  private userCounters = 0;
  private mirrored: Pick<Progress, 'fraction' | 'counters'> | undefined;

  constructor(private readonly maxUserCounters: number) {}

  count(group: string, name: string, amount: number): void {
    const counters = this.groups.get(group) ?? this.groups.set(group, new Map()).get(group)!;
    const counter = counters.get(name) ?? counters.set(name, { group, name, value: 0 }).get(name)!;
    counter.value += amount;
    this.activity++;
  }

  /** For counters that a job's own code names, which must not grow with its data. */
  countForUser(group: string, name: string, amount: number): void {
    if (!this.groups.get(group)?.has(name)) {
      if (++this.userCounters > this.maxUserCounters) {
        const message = `The job has more than ${this.maxUserCounters} counters, the limit in mapreduce.job.counters.max.`;
        throw new HowdahError('LIMIT_EXCEEDED', message);
      }
      if (Math.max(group.length, name.length) > MAX_NAME_CHARACTERS) {
        throw new HowdahError(
          'LIMIT_EXCEEDED',
          `A counter's name is over the limit of ${MAX_NAME_CHARACTERS} characters.`,
        );
      }
    }
    this.count(group, name, amount);
  }

  setNote(note: string): void {
    this.note = note.slice(0, MAX_NOTE_CHARACTERS);
    this.activity++;
  }

  /** For a program that keeps its own count. */
  mirror({ fraction, note, counters }: Pick<Progress, 'fraction' | 'note' | 'counters'>): void {
    this.mirrored = { fraction, counters };
    this.setNote(note);
  }

  progress(): Progress {
    return {
      fraction: this.inputBytes === 0 ? 0 : Math.min(1, this.bytesDone / this.inputBytes),
      inputBytes: this.inputBytes,
      note: this.note,
      activity: this.activity + this.bytesDone,
      counters: [...this.groups.values()].flatMap((counters) => [...counters.values()]),
      ...this.mirrored,
    };
  }
}
