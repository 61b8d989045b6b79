// The operations that describe a file's blocks.
import { setTimeout as sleep } from 'node:timers/promises';
import { fileChecksum, parseAuthority, splitUri, type DfsStatus, type FileReader } from '#client';
import type { proto } from '#rpc';
import { isFirstHop, redirect, type Call, type Operations } from './call.ts';
import { JSON_HEADERS, stream } from './streaming.ts';

/** Well within the minute that Java's client waits for a byte. */
const SIGN_OF_LIFE_MS = 20_000;
/** Four empty fields. The bytes are read through OPEN, which needs no token. */
const NO_TOKEN = { urlString: 'AAAAAA' };

interface Located {
  status: DfsStatus;
  blocks: proto.LocatedBlock[];
  last: proto.LocatedBlock | undefined;
}

export const blockOperations: Operations = {
  async 'GET GETFILEBLOCKLOCATIONS'(call) {
    const BlockLocation = (await locate(call)).blocks.map(({ offset, length, locations }) => ({
      offset,
      length,
      corrupt: false,
      hosts: locations.map(({ host }) => host),
      names: locations.map(({ host }) => `${host}:${portOf(call)}`),
      topologyPaths: locations.map(({ rack, host }) => `${rack}/${host}:${portOf(call)}`),
      storageTypes: locations.map(() => 'DISK'),
      cachedHosts: [],
    }));
    return { BlockLocations: { BlockLocation } };
  },

  /** What clients before Hadoop 3.4 ask. */
  async 'GET GET_BLOCK_LOCATIONS'(call) {
    const { status, blocks, last } = await locate(call);
    const describe = (block: proto.LocatedBlock): object => ({
      block: { blockPoolId: 'howdah', blockId: block.id, generationStamp: block.stamp, numBytes: block.length },
      startOffset: block.offset,
      isCorrupt: false,
      blockToken: NO_TOKEN,
      locations: block.locations.map((node) => describeNode(node, portOf(call))),
      storageTypes: block.locations.map(() => 'DISK'),
      cachedLocations: [],
    });
    const LocatedBlocks = {
      fileLength: status.length,
      isUnderConstruction: status.beingWritten,
      locatedBlocks: blocks.map(describe),
      lastLocatedBlock: last ? describe(last) : null,
      isLastBlockComplete: !last?.growing,
    };
    return { LocatedBlocks };
  },

  async 'GET GETFILECHECKSUM'(call) {
    const reader = await call.dfs.open(call.path);
    if (isFirstHop(call) && call.parameters.flag('noredirect')) return redirect(call);
    return stream(call.http, 200, JSON_HEADERS, checksumOf(reader, call.http.req.raw.signal));
  },
};

/** The blocks that the request's `offset` and `length` touch. */
async function locate({ layer, path, parameters }: Call): Promise<Located> {
  const start = parameters.integer('offset', 0) ?? 0;
  const end = start + (parameters.integer('length', 0) ?? Infinity);
  const { status, blocks } = await layer.locate(path);
  const touched = blocks.filter(({ offset, length }) => offset + length > start && offset < Math.max(end, start + 1));
  return { status, blocks: touched, last: blocks.at(-1) };
}

/** Where a stock client would read a block. */
function portOf({ dfs }: Call): number {
  return parseAuthority(splitUri(dfs.uri).authority).port;
}

function describeNode({ host, uuid, rack }: proto.DataNodeLocation, port: number): object {
  return {
    name: `${host}:${port}`,
    ipAddr: host,
    hostName: host,
    storageID: uuid,
    networkLocation: rack,
    xferPort: port,
    ipcPort: port,
    infoPort: 0,
    adminState: 'NORMAL',
  };
}

/** It reads the whole file, so blanks, which JSON allows, keep the client waiting. It stops if the client has left. */
async function* checksumOf(reader: FileReader, signal: AbortSignal): AsyncGenerator<string> {
  const read: FileReader['read'] = (start, end) => {
    signal.throwIfAborted();
    return reader.read(start, end);
  };
  const computing = fileChecksum({ status: reader.status, blocks: reader.blocks, read }, 'MD5MD5CRC');
  let checksum;
  while (!(checksum = await Promise.race([computing, sleep(SIGN_OF_LIFE_MS, undefined, { ref: false })]))) yield ' ';
  const { algorithm, bytes } = checksum;
  // Hadoop sends its whole buffer, which is longer than the checksum.
  yield JSON.stringify({
    FileChecksum: { algorithm, bytes: bytes.toString('hex').padEnd(64, '0'), length: bytes.length },
  });
}
