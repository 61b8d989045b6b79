import { codec, type proto } from '#rpc';
import type { Outbox } from './effects.ts';
import { encodeJson, KEYS } from './store-layout.ts';

const HOST_RECORD = codec<proto.HostRecordInit, proto.HostRecord>('HostRecord');
const USER_RECORD = codec<proto.UserRecordInit, proto.UserRecord>('UserRecord');

const HOSTS = `${KEYS.member}host/`;
const USERS = `${KEYS.member}user/`;
const LAST_EXPULSION = `${KEYS.member}expulsion`;

/** The hosts that have joined, and the users who have been added. */
export class Members {
  /** When a host was last removed. */
  lastExpulsionMs = 0;
  private readonly hostsByName = new Map<string, proto.HostRecord>();
  private readonly usersByName = new Map<string, proto.UserRecord>();

  constructor(private readonly outbox: Outbox) {}

  get hosts(): ReadonlyMap<string, proto.HostRecord> {
    return this.hostsByName;
  }

  get users(): ReadonlyMap<string, proto.UserRecord> {
    return this.usersByName;
  }

  load(key: string, value: Buffer): void {
    if (key.startsWith(HOSTS)) this.hostsByName.set(key.slice(HOSTS.length), HOST_RECORD.decode(value));
    else if (key.startsWith(USERS)) this.usersByName.set(key.slice(USERS.length), USER_RECORD.decode(value));
    else if (key === LAST_EXPULSION) this.lastExpulsionMs = JSON.parse(value.toString()) as number;
  }

  putHost(host: proto.HostRecord): void {
    this.hostsByName.set(host.name, host);
    this.outbox.put(HOSTS + host.name, () => HOST_RECORD.encode(host));
  }

  deleteHost(name: string): void {
    if (this.hostsByName.delete(name)) this.outbox.delete(HOSTS + name);
  }

  noteExpulsion(wallMs: number): void {
    this.lastExpulsionMs = wallMs;
    this.outbox.put(LAST_EXPULSION, () => encodeJson(wallMs));
  }

  putUser(user: proto.UserRecord): void {
    this.usersByName.set(user.name, user);
    this.outbox.put(USERS + user.name, () => USER_RECORD.encode(user));
  }

  deleteUser(name: string): void {
    if (this.usersByName.delete(name)) this.outbox.delete(USERS + name);
  }

  roll(): proto.Roll {
    return {
      hostIds: Array.from(this.hosts.values(), ({ id }) => id),
      users: Array.from(this.users.values(), ({ name, id, maySubmit }) => ({ name, id, maySubmit })),
    };
  }
}
