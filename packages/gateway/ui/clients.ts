import { HowdahError } from '#base';
import { BlockLayer, Dfs, DfsAdmin, JobClient } from '#client';
import { SETTINGS } from '#config';
import type { Session } from '../sessions.ts';

/** A session's clients for looking. They do not wait through an outage: a page says what is wrong, and asks again. */
export interface Lookouts {
  layer: BlockLayer;
  dfs: Dfs;
  admin: DfsAdmin;
  jobs: JobClient;
}

const bySession = new WeakMap<Session, Lookouts>();

export function lookoutsOf(session: Session): Lookouts {
  const known = bySession.get(session);
  if (known) return known;
  const settings = session.connection.settings.with({ [SETTINGS.clientPatienceMs.name]: '0' });
  const connection = { ...session.connection, settings };
  const layer = new BlockLayer(connection);
  const lookouts = {
    layer,
    dfs: new Dfs(connection, layer),
    admin: new DfsAdmin(connection),
    jobs: new JobClient(connection, 0),
  };
  bySession.set(session, lookouts);
  return lookouts;
}

/** A frozen daemon must not freeze the page that would say so. The call itself ends at its own deadline. */
export function within<T>(limitMs: number, answer: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const giveUp = (): void => reject(new HowdahError('TIMED_OUT', `No answer came within ${limitMs / 1000} s.`));
    const timer = setTimeout(giveUp, limitMs);
    answer.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
