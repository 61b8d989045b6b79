export interface Entry {
  name: string;
  isDirectory: boolean;
  length: number;
  childCount: number;
  owner: string;
  group: string;
  mode: number;
  modifiedMs: number;
  replication: number;
  beingWritten: boolean;
}

/** A page of a directory, in the byte order of the names. */
export interface Listing {
  entries: Entry[];
  remaining: number;
}

export interface Block {
  id: number;
  offset: number;
  length: number;
  growing: boolean;
  hosts: string[];
}

export type PreviewEnd = 'head' | 'tail';

export interface Preview {
  /** For people: `Text, gzip`. */
  format: string;
  /** If so, `lines` are a hex dump. */
  isBinary: boolean;
  lines: string[];
  /** The same content, if it has columns. */
  table: Table | null;
  /** Whether this is all that there is. */
  isWhole: boolean;
  /** What a reader should know, such as that long lines were cut. */
  notes: string[];
}

export interface Table {
  /** Title lines that came before the header. */
  caption: string[];
  header: string[] | null;
  rows: string[][];
}

export interface Trash {
  items: TrashedItem[];
  isWhole: boolean;
}

export interface TrashedItem {
  path: string;
  /** Where it was deleted from. */
  origin: string;
  entry: Entry;
}
