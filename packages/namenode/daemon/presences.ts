import type { proto } from '#rpc';

type Post = Pick<proto.Presence, 'role' | 'host'>;

const keyOf = ({ role, host }: Post): string => `${role} ${host}`;

/** The daemons that follow the roll now. */
export class Presences {
  private readonly byPost = new Map<string, proto.Presence>();

  /** It replaces a daemon in the same post, whose connection may only seem to be open. Returns the way to leave. */
  enter(presence: proto.Presence): () => void {
    const key = keyOf(presence);
    this.byPost.set(key, presence);
    return () => {
      if (this.byPost.get(key) === presence) this.byPost.delete(key);
    };
  }

  /** One for each post, whether it is filled or not. */
  at(posts: Post[]): proto.PresenceInit[] {
    return posts.map((post) => this.byPost.get(keyOf(post)) ?? post);
  }

  hostsWithoutIsolation(): string[] {
    return [...this.byPost.values()].filter(runsTasksAsItself).map(({ host }) => host);
  }
}

export function runsTasksAsItself({ role, isolatesTasks }: proto.Presence): boolean {
  return role === 'tasktracker' && !isolatesTasks;
}
