import type { HandlersOf, Identity, NameNodeAdminService, NameNodeService, proto } from '#rpc';
import type { NameNodeCore } from './core.ts';
import type { Actor } from './namespace/actor.ts';
import { activityOf } from './operations/activity.ts';
import type { Outcome } from './requests.ts';
import type { ChangeKind } from './safe-mode.ts';

type Call<Request, Response> = (request: Request, caller: Identity) => Response;
type Operation<Request, Result> = (actor: Actor, request: Request) => Result;

const EMPTY: proto.EmptyInit = {};

/** The NameNode service as synchronous steps of the core. */
export function fileSystemCalls(core: NameNodeCore): HandlersOf<typeof NameNodeService> {
  const { state, tree, attributes, trash, reading, writing, editing, admin } = core;
  const asUser = userCalls(core);

  /** `answer` runs for a repeated request too, with the outcome of the first. */
  function answering<Request extends { requestId: string }, T extends Outcome, Response>(
    kind: ChangeKind,
    operation: Operation<Request, T>,
    answer: (outcome: T, actor: Actor, request: Request) => Response,
  ): Call<Request, Response> {
    return asUser((actor, request) => {
      const outcome = core.change(actor, request.requestId, kind, () => operation(actor, request));
      return answer(outcome, actor, request);
    });
  }
  const change = <Request extends { requestId: string }>(
    kind: ChangeKind,
    operation: Operation<Request, void>,
  ): Call<Request, proto.EmptyInit> => answering(kind, operation, () => EMPTY);
  const opened = (
    inodeId: number,
    actor: Actor,
    { holder }: proto.CreateRequest | proto.AppendRequest,
  ): proto.OpenedFileInit => writing.describeOpened(actor, { inodeId, holder });
  const unfinished = (
    _: void,
    actor: Actor,
    held: proto.CommitRequest | proto.RepairPipelineRequest,
  ): proto.WritableBlockInit => writing.describeUnfinished(actor, held);
  const fileRef = (inodeId: number): proto.FileRefInit => ({ inodeId });

  return {
    Stat: asUser(tree.stat.bind(tree)),
    List: asUser(tree.list.bind(tree)),
    Locate: asUser(reading.locate.bind(reading)),
    Summarize: asUser(tree.summarize.bind(tree)),
    CheckAccess: silent(asUser(tree.checkAccess.bind(tree))),
    GetXattrs: asUser(attributes.getXattrs.bind(attributes)),
    GetCapacity: asUser(() => admin.capacity()),
    GetActivity: asUser((actor) => activityOf(state, actor)),

    Mkdir: change('growing', tree.mkdir.bind(tree)),
    Rename: change('lean', tree.rename.bind(tree)),
    Remove: change('lean', tree.remove.bind(tree)),
    MoveToTrash: answering('lean', trash.moveIn.bind(trash), (path) => ({ path })),
    Expunge: change('lean', trash.expunge.bind(trash)),
    SetAttributes: change('lean', attributes.set.bind(attributes)),
    SetXattr: change('growing', attributes.setXattr.bind(attributes)),
    Concat: change('lean', editing.concat.bind(editing)),
    Truncate: answering('lean', editing.truncate.bind(editing), fileRef),

    Create: answering('growing', writing.create.bind(writing), opened),
    Append: answering('growing', writing.append.bind(writing), opened),
    AddBlock: answering('growing', writing.addBlock.bind(writing), unfinished),
    DropBlock: change('lean', writing.dropBlock.bind(writing)),
    RepairPipeline: answering('lean', writing.repairPipeline.bind(writing), unfinished),
    RecordFlush: change('lean', writing.recordFlush.bind(writing)),
    Complete: change('lean', writing.complete.bind(writing)),
    Abandon: change<proto.CommitRequest>('lean', writing.abandon.bind(writing)),
    Surrender: change<proto.CommitRequest>('lean', writing.surrender.bind(writing)),
    RenewLease: silent(asUser(({ user }, { name }) => state.leases.renew({ user, holder: name }))),
    RecoverLease: answering('lean', writing.recoverLease.bind(writing), fileRef),
    AwaitClosed: silent(asUser((_, { inodeId }) => writing.requireRecovered(state.namespace.file(inodeId)))),

    OpenJob: silent((request, caller) => core.openJob(caller, request)),
    FenceAttempt: silent((request, caller) => core.fenceAttempt(caller, request)),
    CloseJob: silent((request, caller) => core.closeJob(caller, request)),
  };
}

/** The NameNodeAdmin service as synchronous steps of the core, but for `Fsck`, which takes many. */
export function adminCalls(core: NameNodeCore): Omit<HandlersOf<typeof NameNodeAdminService>, 'Fsck'> {
  const { admin } = core;
  const asUser = userCalls(core);
  return {
    GetReport: asUser(() => admin.report()),
    SetSafeMode: silent(asUser(admin.setSafeMode.bind(admin))),
    SetDecommissioned: silent(asUser(admin.setDecommissioned.bind(admin))),
    StartBalancing: silent(asUser(admin.startBalancing.bind(admin))),
    DeleteSetAside: silent(asUser(admin.deleteSetAside.bind(admin))),
  };
}

function userCalls({
  callers,
}: NameNodeCore): <Request, Result>(op: Operation<Request, Result>) => Call<Request, Result> {
  return (operation) => (request, caller) => operation(callers.actorOf(caller), request);
}

function silent<Request>(call: Call<Request, void>): Call<Request, proto.EmptyInit> {
  return (request, caller) => {
    call(request, caller);
    return EMPTY;
  };
}
