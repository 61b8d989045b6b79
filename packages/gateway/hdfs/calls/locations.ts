import type { Socket } from 'node:net';
import type { LocatedFile } from '#client';
import type { proto } from '#rpc';
import type { Session } from '../../sessions.ts';
import type { hadoop } from '../messages.ts';
import type { OpenBlock } from '../open-blocks.ts';
import type { HdfsService } from '../service.ts';
import { BLANK_TOKEN } from '../tickets.ts';

/** The true stamp changes whenever a pipeline is mended, which stock clients are not told of. */
const NOMINAL_STAMP = 1;

/** Tells one connection where blocks are: under their DataNodes' names, but at the gateway's address. */
export class Locations {
  private readonly address: Pick<hadoop.NodeId, 'ip' | 'transferPort' | 'ipcPort' | 'webPort'>;

  constructor(
    private readonly service: HdfsService,
    private readonly session: Session,
    socket: Socket,
    isTask: boolean,
  ) {
    const { settings, ports } = service.context;
    // A task is never on the far side of a forwarded port.
    const advertised = isTask ? null : settings.get('advertisedHdfsAddress');
    const { host, port } = advertised ?? { host: socket.localAddress!, port: socket.localPort! };
    this.address = { ip: host, transferPort: port, ipcPort: port, webPort: ports.web };
  }

  node({ host, uuid, rack }: proto.DataNodeLocation): hadoop.NodeInit {
    return { id: { ...this.address, host, uuid }, rack };
  }

  /** The blocks that reach into a range, each with the token to read it. */
  toRead(file: LocatedFile, start = 0, end = Infinity): hadoop.LocatedBlocksInit {
    const { principal } = this.session;
    const { path, inodeId } = file.status;
    return this.blocksOf(file, start, end, (block) =>
      this.service.tickets.issue('read', { principal, file: { path, inodeId }, block }),
    );
  }

  /** For a listing, whose reader only wants to know the hosts. */
  toSee(file: LocatedFile): hadoop.LocatedBlocksInit {
    return this.blocksOf(file, 0, Infinity, () => BLANK_TOKEN);
  }

  /** A pipeline of one node. The gateway runs the real one. */
  toWrite({ block }: OpenBlock, offset = 0): hadoop.LocatedBlockInit {
    const token = this.service.tickets.issue('write', { blockId: block.id });
    return this.block({ ...block, offset, locations: block.pipeline.slice(0, 1) }, token);
  }

  private blocksOf(
    { status, blocks }: LocatedFile,
    start: number,
    end: number,
    tokenOf: (block: proto.LocatedBlock) => hadoop.TokenInit,
  ): hadoop.LocatedBlocksInit {
    const filled = blocks.filter(({ length }) => length > 0);
    const wanted = filled.filter(({ offset, length }) => offset + length > start && offset < Math.max(end, start + 1));
    const described = wanted.map((block) => this.block(block, tokenOf(block)));
    const last = filled.at(-1);
    return {
      fileLength: status.length,
      blocks: described,
      lastBlock: last === wanted.at(-1) ? described.at(-1) : last && this.block(last, tokenOf(last)),
      beingWritten: status.beingWritten,
      // Its length is what its DataNodes have acknowledged, so the client need not ask them.
      lastBlockComplete: true,
    };
  }

  private block(
    { id, offset, length, locations }: Pick<proto.LocatedBlock, 'id' | 'offset' | 'length' | 'locations'>,
    token: hadoop.TokenInit,
  ): hadoop.LocatedBlockInit {
    return {
      block: { poolId: `BP-${this.service.context.clusterId}`, id, stamp: NOMINAL_STAMP, length },
      offset,
      token,
      corrupt: false,
      nodes: locations.map((location) => this.node(location)),
      cached: locations.map(() => false),
      storageTypes: locations.map(() => 'DISK'),
      storageIds: locations.map(({ uuid }) => uuid),
    };
  }
}
