import { HowdahError, Mailbox, MIB } from '#base';
import { requireDaemon, required, type HandlersOf, type Identity, type NameNodeLinkService, type proto } from '#rpc';
import type { Change, DurableStore } from '#store';
import type { Nodes } from '../blocks/nodes.ts';
import type { NameNodeCore } from '../core.ts';
import type { Driver } from './driver.ts';

/** A secondary that falls further behind is cut off, and starts again from a fresh copy. */
const MAX_FOLLOWER_BACKLOG_BYTES = 64 * MIB;

export function linkHandlers(
  core: NameNodeCore,
  driver: Driver,
  store: DurableStore,
): HandlersOf<typeof NameNodeLinkService> {
  return {
    Attend(messages, caller) {
      requireDaemon(caller, 'datanode');
      return attend(core, driver, messages, caller);
    },
    Follow(_request, caller, ended) {
      requireDaemon(caller, 'secondarynamenode');
      return follow(core, driver, store, ended);
    },
  };
}

/** The core limits the commands that each node has yet to answer, which bounds the mailbox. */
async function* attend(
  { attendance, state }: NameNodeCore,
  driver: Driver,
  messages: AsyncIterable<proto.DataNodeMessage>,
  caller: Identity,
): AsyncGenerator<proto.DataNodeCommandInit> {
  const commands = new Mailbox<proto.DataNodeCommandInit>();
  const listen = async (): Promise<void> => {
    const iterator = messages[Symbol.asyncIterator]();
    const first = await iterator.next();
    const hello = required(first.done ? undefined : first.value.hello, 'hello');
    const session = await driver.event(() => {
      if (caller.kind === 'daemon' && caller.host) requireOwnNode(state.nodes, caller.host, hello);
      const opened = attendance.hello(hello);
      driver.dataNodes.set(opened.id, (command) => commands.push(command));
      return opened;
    });
    try {
      for await (const message of { [Symbol.asyncIterator]: () => iterator }) {
        const wasConnected = session.connected;
        const step = driver.event(() => attendance.receive(session, message));
        // Waiting for the disk after each message would hold up the writers that wait for the next one.
        if (wasConnected && session.reported) driver.inBackground(step);
        else await step.then(() => new Promise(setImmediate));
      }
    } finally {
      driver.dataNodes.delete(session.id);
      driver.inBackground(driver.event(() => attendance.disconnected(session)));
    }
  };
  const listening = listen().finally(() => commands.close());
  listening.catch(() => undefined);
  yield* commands;
  await listening;
}

/** A joined host speaks for its own DataNode only. A dead one's disks may have been moved to it. */
function requireOwnNode(nodes: Nodes, host: string, hello: proto.DataNodeHello): void {
  const claimed = required(hello.location, 'location');
  const known = nodes.get(claimed.uuid);
  const other = claimed.host === host && known && !known.dead ? known.location.host : claimed.host;
  if (other === host) return;
  throw new HowdahError(
    'PERMISSION_DENIED',
    `${host} may not pass for the DataNode of ${other}. Was its directory copied?`,
  );
}

async function* follow(
  core: NameNodeCore,
  driver: Driver,
  store: DurableStore,
  ended: AbortSignal,
): AsyncGenerator<proto.FollowMessageInit> {
  // Each message holds whole steps, and goes on collecting them until it is taken to be sent.
  const messages = new Mailbox<{ changes: Change[]; bytes: number; caughtUp: boolean }>();
  let collecting: { changes: Change[]; bytes: number; caughtUp: boolean } | undefined;
  let backlogBytes = 0;
  let caughtUp = false;
  const follower = (changes: readonly Change[]): void => {
    if (backlogBytes > MAX_FOLLOWER_BACKLOG_BYTES) {
      // With this step left out, no later one may get through, however far the backlog falls.
      driver.followers.delete(follower);
      return messages.close();
    }
    if (!collecting || collecting.bytes > MIB || collecting.caughtUp !== caughtUp) {
      messages.push((collecting = { changes: [], bytes: 0, caughtUp }));
    }
    for (const change of changes) {
      const bytes = change.key.length + (change.value?.length ?? 0);
      collecting.changes.push(change);
      collecting.bytes += bytes;
      backlogBytes += bytes;
    }
  };
  ended.addEventListener('abort', () => messages.close());
  driver.followers.add(follower);
  try {
    yield { namespace: await driver.call(() => core.state.ids.encode()) };
    for await (const page of store.pages('')) yield { changes: page.map(([key, value]) => ({ key, value })) };
    // The copy may be ahead of the first changes collected. It is whole again after the last step that it reflects.
    await driver.call(() => undefined);
    caughtUp = true;
    follower([]);
    for await (const message of messages) {
      if (message === collecting) collecting = undefined;
      backlogBytes -= message.bytes;
      yield message;
    }
    throw new HowdahError('UNAVAILABLE', 'The SecondaryNameNode fell too far behind, and needs a fresh copy.');
  } finally {
    driver.followers.delete(follower);
  }
}
