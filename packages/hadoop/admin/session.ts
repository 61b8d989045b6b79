import { HowdahError } from '#base';
import { Dfs, DfsAdmin, fileSystems, type Connection } from '#client';
import { connect, membershipCalls, type MembershipCall } from '#cluster';
import type { Properties } from '#config';

/** An operator's connection to the running cluster. */
export class Session {
  readonly admin: DfsAdmin;
  readonly fs: Dfs;
  readonly membership: MembershipCall;

  private constructor(readonly connection: Connection) {
    this.admin = new DfsAdmin(connection);
    this.fs = new Dfs(connection);
    this.membership = membershipCalls(connection);
  }

  static async open(properties: Properties): Promise<Session> {
    return new Session(await connect({ properties }));
  }

  /** The absolute path in the cluster that a path or URI names. */
  pathOf(pathOrUri: string): string {
    const { fs, path } = fileSystems(this.fs).locate(pathOrUri);
    if (fs === this.fs) return path;
    throw new HowdahError('INVALID_ARGUMENT', `${pathOrUri} is not in the cluster, which is ${this.fs.uri}.`);
  }
}
