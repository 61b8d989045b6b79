import { posix } from 'node:path';
import { HowdahError, pathError } from '#base';
import type { proto } from '#rpc';
import { EXECUTE, READ, WRITE, type Actor } from '../namespace/actor.ts';
import { DirectoryInode, FileInode, statusOf, type Inode } from '../namespace/inode.ts';
import type { Inspections } from '../namespace/inspections.ts';
import type { Lookup, Namespace } from '../namespace/namespace.ts';
import { checkNewName } from '../namespace/paths.ts';

const LISTING_PAGE_ENTRIES = 1000;
const MAX_MODE = 0o1777;
const OWNER_CAN_ADD = 0o300;

/** Operations on names: looking them up, and making, moving and removing them. One that fails changes nothing. */
export class TreeOperations {
  constructor(
    private readonly namespace: Namespace,
    private readonly inspections: Inspections,
  ) {}

  lookup(actor: Actor, path: string): Lookup {
    const found = this.namespace.lookup(path);
    actor.requireReach(found.nearest);
    if (!found.inode && found.nearest instanceof DirectoryInode) actor.require(EXECUTE, found.nearest);
    return found;
  }

  existing(actor: Actor, path: string): Inode {
    const { inode } = this.lookup(actor, path);
    if (!inode) throw pathError('NOT_FOUND', path);
    return inode;
  }

  file(actor: Actor, path: string, access: number): FileInode {
    const inode = this.existing(actor, path);
    if (!(inode instanceof FileInode)) throw pathError('IS_A_DIRECTORY', path);
    actor.require(access, inode);
    return inode;
  }

  stat(actor: Actor, { path }: proto.PathRequest): proto.StatResponseInit {
    const { inode } = this.lookup(actor, path);
    return { status: inode && statusOf(inode) };
  }

  list(actor: Actor, { path, startAfter }: proto.ListRequest): proto.ListResponseInit {
    const directory = this.existing(actor, path);
    if (!(directory instanceof DirectoryInode)) throw pathError('NOT_A_DIRECTORY', path);
    actor.require(READ | EXECUTE, directory);
    const start = directory.indexAfter(startAfter);
    const page = directory.children.slice(start, start + LISTING_PAGE_ENTRIES);
    return { entries: page.map(statusOf), remaining: directory.children.length - start - page.length };
  }

  summarize(actor: Actor, { path }: proto.PathRequest): proto.ContentSummaryInit {
    const inode = this.existing(actor, path);
    this.inspections.requireReading(actor, inode);
    if (inode instanceof FileInode) return inode.usage;
    return { ...inode.usage, nameQuota: inode.nameQuota, spaceQuota: inode.spaceQuota };
  }

  checkAccess(actor: Actor, { path, access }: proto.CheckAccessRequest): void {
    actor.require(access & (READ | WRITE | EXECUTE), this.existing(actor, path));
  }

  mkdir(actor: Actor, { path, mode, recursive }: proto.MkdirRequest): void {
    checkMode(mode);
    const found = this.lookup(actor, path);
    if (recursive && found.inode instanceof DirectoryInode) return;
    if (found.inode) throw pathError('ALREADY_EXISTS', path);
    const parent = this.makeParents(actor, found, recursive, mode | OWNER_CAN_ADD);
    this.namespace.addDirectory(parent, found.missing.at(-1)!, actor.user, mode);
  }

  /** Checks that the user may add the missing path, and returns its directory, made if `parents` allows. */
  makeParents(actor: Actor, found: Lookup, parents: boolean, mode: number): DirectoryInode {
    let parent = this.checkAddition(actor, found, parents);
    this.namespace.requireQuota(parent, { names: found.missing.length });
    for (const name of found.missing.slice(0, -1)) parent = this.namespace.addDirectory(parent, name, actor.user, mode);
    return parent;
  }

  rename(actor: Actor, { source, target, replaces, intoDirectory }: proto.RenameRequest): void {
    const inode = this.existing(actor, source);
    actor.requireUnlink(inode);
    let found = this.lookup(actor, target);
    if (intoDirectory && found.inode instanceof DirectoryInode)
      found = this.lookup(actor, posix.join(target, inode.name));
    const replaced = found.inode;
    if (intoDirectory && replaced === inode) return;
    if (replaced && replaces === 'REPLACE_NOTHING') throw pathError('ALREADY_EXISTS', found.path);
    if (replaced === inode) return;
    if (replaced) {
      checkReplacement(inode, replaced, replaces);
      this.inspections.requireRemoval(actor, replaced);
    }
    const parent = replaced?.parent ?? this.checkAddition(actor, found, false);
    if (parent.isWithin(inode)) {
      throw new HowdahError('INVALID_ARGUMENT', `Cannot move ${source} into itself, to ${target}.`, { path: source });
    }
    const growth = (of: (usage: Inode['usage']) => number): number =>
      of(inode.usage) - (replaced ? of(replaced.usage) : 0);
    const names = growth((usage) => usage.files + usage.directories);
    this.namespace.requireQuota(parent, { names, bytes: growth((usage) => usage.spaceConsumed) }, inode);
    const name = replaced?.name ?? found.missing[0]!;
    if (replaced) this.namespace.remove(replaced);
    this.namespace.move(inode, parent, name);
  }

  remove(actor: Actor, { path, recursive }: proto.RemoveRequest): void {
    const inode = this.existing(actor, path);
    if (!recursive && inode instanceof DirectoryInode && inode.children.length > 0) throw pathError('NOT_EMPTY', path);
    this.inspections.requireRemoval(actor, inode);
    this.namespace.remove(inode);
  }

  private checkAddition(actor: Actor, { path, nearest, missing }: Lookup, parents: boolean): DirectoryInode {
    if (!(nearest instanceof DirectoryInode)) throw pathError('NOT_A_DIRECTORY', nearest.path);
    if (missing.length > 1 && !parents) throw pathError('NOT_FOUND', path.slice(0, path.lastIndexOf('/')));
    actor.require(WRITE, nearest);
    for (const name of missing) checkNewName(name, path);
    return nearest;
  }
}

export function checkMode(mode: number): void {
  if (mode <= MAX_MODE) return;
  throw new HowdahError('INVALID_ARGUMENT', `The mode is ${mode.toString(8)}, but may be at most 1777 in octal.`);
}

function checkReplacement(inode: Inode, replaced: Inode, replaces: proto.RenameReplaces): void {
  const { path } = replaced;
  if (replaces === 'REPLACE_FILE') {
    if (replaced instanceof FileInode && inode instanceof DirectoryInode) throw pathError('NOT_A_DIRECTORY', path);
    if (replaced instanceof DirectoryInode && inode instanceof FileInode) throw pathError('IS_A_DIRECTORY', path);
    if (replaced instanceof DirectoryInode && replaced.children.length > 0) throw pathError('NOT_EMPTY', path);
  }
  if (inode.isWithin(replaced)) {
    throw new HowdahError('INVALID_ARGUMENT', `Cannot replace ${path} with ${inode.path}, which is in it.`, { path });
  }
}
