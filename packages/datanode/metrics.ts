import { metric, metricBy, Tally, type DataNodeService, type HandlersOf, type proto } from '#rpc';
import type { NodeParts } from './attendant.ts';

type Handlers = HandlersOf<typeof DataNodeService>;

export class DataNodeMetrics {
  private readonly traffic = new Tally('received', 'sent');

  constructor(private readonly node: NodeParts) {}

  /** The same handlers, with the bytes of blocks counted as they pass. */
  metering(handlers: Handlers): Handlers {
    return {
      ...handlers,
      WriteBlock: (packets, ...rest) => handlers.WriteBlock(this.count('received', packets), ...rest),
      ReadBlock: (...args) => this.count('sent', handlers.ReadBlock(...args)),
    };
  }

  read(): proto.Metric[] {
    const { disks, replicas } = this.node;
    const { capacity, used, remaining } = disks.space;
    return [
      metric('howdah_datanode_replicas', 'Copies of blocks held.', replicas.size),
      metric('howdah_datanode_capacity_bytes', 'Size of the working disks.', capacity),
      metric('howdah_datanode_used_bytes', 'Bytes of the copies held.', used),
      metric('howdah_datanode_remaining_bytes', 'Room for more copies.', remaining),
      metric('howdah_datanode_failed_disks', 'Disks that are out of use.', disks.failures.length),
      metricBy(
        'direction',
        'howdah_datanode_block_bytes_total',
        'Bytes received from writers and sent to readers. A reader on the same host may go straight to the disk.',
        this.traffic,
      ),
    ];
  }

  private async *count<Packet extends { data?: { length: number } }>(
    direction: string,
    packets: AsyncIterable<Packet>,
  ): AsyncGenerator<Packet> {
    for await (const packet of packets) {
      this.traffic.add(direction, packet.data?.length ?? 0);
      yield packet;
    }
  }
}
