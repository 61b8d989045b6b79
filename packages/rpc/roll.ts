import type * as proto from './generated/index.ts';

/** The hosts and users that belong to the cluster now, as the NameNode last told this daemon. */
export class Roll {
  private ids = new Set<string>();
  private users = new Map<string, proto.RollUser>();
  private readonly listeners = new Set<() => void>();

  includes(memberId: string): boolean {
    return this.ids.has(memberId);
  }

  userNamed(name: string): proto.RollUser | undefined {
    return this.users.get(name);
  }

  replace({ hostIds, users }: proto.Roll): void {
    this.ids = new Set([...hostIds, ...users.map(({ id }) => id)]);
    this.users = new Map(users.map((user) => [user.name, user]));
    for (const listener of this.listeners) listener();
  }

  /** Returns the way to stop listening. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => void this.listeners.delete(listener);
  }
}
