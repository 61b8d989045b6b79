import { systemClock } from '#base';
import {
  daemonServer,
  JoiningService,
  MembershipService,
  NameNodeAdminService,
  NameNodeLinkService,
  NameNodeService,
  type DaemonContext,
  type Identity,
  type RunningDaemon,
} from '#rpc';
import { DiskReserve, DurableStore, watchDisk } from '#store';
import { adminCalls, fileSystemCalls } from '../calls.ts';
import { NameNodeCore } from '../core.ts';
import { State } from '../state.ts';
import { KEYS, storeDirectory, storeLabel } from '../store-layout.ts';
import { Driver } from './driver.ts';
import { loadGroups } from './groups.ts';
import { linkHandlers } from './link-handlers.ts';
import { membershipHandlers } from './membership-handlers.ts';
import { nameNodeMetrics } from './metrics.ts';
import { Registry } from './registry.ts';

export async function startNameNode(context: DaemonContext): Promise<RunningDaemon> {
  const reserve = await DiskReserve.open(context.dataDir, context.settings.get('nameNodeReservedBytes'));
  const store = await DurableStore.open(storeDirectory(context.dataDir), {
    ...storeLabel(context.clusterId),
    whenFull: { reserve, lastResort: 'wait' },
  });
  const core = new NameNodeCore(await loadState(context, store));
  const { safeMode } = core.state;
  const driver = new Driver(core, store, context);
  const diskWatch = watchDisk({ ...context, owner: 'NameNode', reserve }, (problem) => (safeMode.diskFull = problem));
  const registrar = context.network?.registrar;
  const registry = registrar && new Registry(core, driver, registrar);

  const server = daemonServer(
    context,
    () => ({ ready: !safeMode.isOn, reason: safeMode.reason }),
    () => nameNodeMetrics(core),
  )
    .add(NameNodeService, driven(driver, fileSystemCalls(core)))
    .add(NameNodeLinkService, linkHandlers(core, driver, store))
    .add(MembershipService, membershipHandlers(context.authority, registry))
    .add(NameNodeAdminService, {
      ...driven(driver, adminCalls(core)),
      async *Fsck(request, caller) {
        const pages = await driver.call(() => core.admin.fsck(core.callers.actorOf(caller), request));
        for (;;) {
          const page = await driver.call(() => pages.next());
          if (page.done) return;
          yield page.value;
          await new Promise(setImmediate);
        }
      },
    });
  if (registry) server.add(JoiningService, { Join: (request, invited) => registry.join(request, invited) });
  const stop = async (): Promise<void> => {
    server.close();
    driver.stop();
    await diskWatch.stop();
    await store.close();
  };
  try {
    await driver.event(() => core.tick());
    await registry?.open();
    return { address: await server.listen(context.port), stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function loadState({ settings, authority }: DaemonContext, store: DurableStore): Promise<State> {
  const groupsOf = await loadGroups(settings);
  const environment = { clock: systemClock, random: Math.random, settings, authority, groupsOf };
  const state = new State(environment, await store.get(KEYS.namespace));
  for await (const page of store.pages('')) for (const [key, value] of page) state.load(key, value);
  state.finishLoading();
  return state;
}

/** The same calls, each answered only when its step is on disk. */
function driven<Calls extends Record<string, (request: never, caller: Identity) => unknown>>(
  driver: Driver,
  calls: Calls,
): Calls {
  const entries = Object.entries(calls).map(([name, step]) => [
    name,
    (request: never, caller: Identity) => driver.call(() => step(request, caller)),
  ]);
  return Object.fromEntries(entries) as Calls;
}
