// Hadoop IPC: frames with a length in front, each holding a few messages. Replies go out as their calls finish.
import type { Reader } from 'protobufjs';
import { deferred, hasCode, HowdahError, KIB, MIB, type Deferred } from '#base';
import { Dfs, newRequestId } from '#client';
import { required } from '#rpc';
import type { Claim } from '../admission.ts';
import { asJavaException, JavaException } from '../java-exceptions.ts';
import type { Session } from '../sessions.ts';
import { Locations } from './calls/locations.ts';
import { CLIENT_PROTOCOL, type Call } from './calls/protocol.ts';
import { CLIENT_METHODS, malformed, MessageType, readerOf, type hadoop } from './messages.ts';
import type { HdfsService } from './service.ts';
import { withinLimit, type Wire } from './wire.ts';

const IPC_VERSION = 9;
const PROTOCOL_NAME = 'org.apache.hadoop.hdfs.protocol.ClientProtocol';
const CONTEXT_CALL_ID = -3;
const PING_CALL_ID = -4;
const SASL_CALL_ID = -33;
const CLIENT_ID_BYTES = 16;

const HANDSHAKE_TIMEOUT_MS = 20_000;
const MAX_HANDSHAKE_BYTES = 16 * KIB;
/** Enough to concatenate as many files as one may have blocks. */
const MAX_CALL_BYTES = 2 * MIB;
/** Further ones stay unread until one has been answered. */
const MAX_CALLS_UNDER_WAY = 128;

const CALL_HEADER = new MessageType<hadoop.CallHeaderInit, hadoop.CallHeader>('CallHeader');
const METHOD_HEADER = new MessageType<hadoop.MethodHeaderInit, hadoop.MethodHeader>('MethodHeader');
const CONTEXT = new MessageType<hadoop.ConnectionContextInit, hadoop.ConnectionContext>('ConnectionContext');
const REPLY_HEADER = new MessageType<hadoop.ReplyHeaderInit, hadoop.ReplyHeader>('ReplyHeader');
const SASL_REPLY = new MessageType<hadoop.SaslReplyInit, hadoop.SaslReply>('SaslReply');

const NO_CALL: hadoop.CallHeader = { callId: -1, clientId: Buffer.alloc(0), retryCount: -1 };

interface Frame {
  header: hadoop.CallHeader;
  rest: Reader;
}

/** Serves a connection that has sent `hrpc`. */
export async function serveCalls(wire: Wire, service: HdfsService): Promise<void> {
  try {
    const [version] = await wire.read(3);
    if (version !== IPC_VERSION) {
      const message = `Server IPC version ${IPC_VERSION} cannot communicate with client version ${version}`;
      return fail(wire, NO_CALL, 'FAULT_VERSION_MISMATCH', ipcException('RPC$VersionMismatch', message));
    }
    const claim = await readClaim(wire);
    const session = await service.admission.admit(wire.socket, claim);
    const locations = new Locations(service, session, wire.socket, claim.credential !== undefined);
    await answerCalls(wire, service, session, locations);
  } catch (error) {
    const fault = hasCode(error, 'UNAUTHENTICATED', 'PERMISSION_DENIED')
      ? 'FAULT_UNAUTHORIZED'
      : 'FAULT_INVALID_HEADER';
    fail(wire, NO_CALL, fault, asJavaException(error));
    throw error;
  }
}

async function readClaim(wire: Wire): Promise<Claim> {
  const next = async (): Promise<Frame> =>
    required(await readFrame(wire, HANDSHAKE_TIMEOUT_MS, MAX_HANDSHAKE_BYTES), 'connection context');
  let frame = await next();
  if (frame.header.callId === SASL_CALL_ID) {
    // A client that has tokens offers SASL. Success at once tells it to go on without.
    reply(wire, frame.header, { status: 'REPLY_SUCCESS' }, SASL_REPLY.encodeDelimited({ state: 'SASL_SUCCESS' }));
    frame = await next();
  }
  if (frame.header.callId !== CONTEXT_CALL_ID) throw malformed('a call came before the connection context');
  const { effectiveUser, realUser = '' } = CONTEXT.decodeDelimited(frame.rest).user ?? {};
  // No user's name is that long, so it is a credential: this is how a Java task passes its own.
  return { user: effectiveUser, credential: realUser.length > 64 ? realUser : undefined };
}

async function answerCalls(wire: Wire, service: HdfsService, session: Session, locations: Locations): Promise<void> {
  let underWay = 0;
  let vacancy: Deferred<void> | undefined;
  for (let frame; (frame = await readFrame(wire, Infinity, MAX_CALL_BYTES));) {
    if (frame.header.callId === PING_CALL_ID) continue;
    const requestId = requestIdOf(frame.header);
    const dfs = new Dfs(session.connection, session.layer, () => requestId);
    underWay++;
    void startCall(wire, frame, { service, session, locations, dfs, requestId }).then(() => {
      underWay--;
      vacancy?.resolve();
    });
    if (underWay >= MAX_CALLS_UNDER_WAY) await (vacancy = deferred()).promise;
    await wire.room();
  }
  while (underWay > 0) await (vacancy = deferred()).promise;
}

/** It throws if the frame is malformed. Whatever the call itself throws goes to the client. */
function startCall(wire: Wire, { header, rest }: Frame, call: Call): Promise<void> {
  const { method, protocol } = METHOD_HEADER.decodeDelimited(rest);
  const types = CLIENT_METHODS.get(method);
  if (protocol !== PROTOCOL_NAME) {
    const message = `Howdah does not serve the protocol ${protocol}.`;
    fail(wire, header, 'FAULT_NO_SUCH_PROTOCOL', ipcException('RpcNoSuchProtocolException', message));
    return Promise.resolve();
  }
  if (!types) {
    const message = `Unknown method ${method} called on ${protocol} protocol. Howdah does not have this feature.`;
    fail(wire, header, 'FAULT_NO_SUCH_METHOD', ipcException('RpcNoSuchMethodException', message));
    return Promise.resolve();
  }
  const request = types.request.decodeDelimited(rest);
  const handler = CLIENT_PROTOCOL[method as keyof typeof CLIENT_PROTOCOL] as (request: unknown, call: Call) => unknown;
  const answer = async (): Promise<void> => {
    const body = types.reply.encodeDelimited((await handler(request, call)) ?? {});
    reply(wire, header, { status: 'REPLY_SUCCESS' }, body);
  };
  return answer().catch((error: unknown) => {
    const isExpected = error instanceof HowdahError || error instanceof JavaException;
    if (!isExpected) call.service.context.log.error({ method, err: error }, 'call failed unexpectedly');
    fail(wire, header, 'FAULT_APPLICATION', asJavaException(error));
  });
}

async function readFrame(wire: Wire, idleMs: number, maxBytes: number): Promise<Frame | undefined> {
  if (!(await wire.hasMore(idleMs))) return undefined;
  const length = withinLimit((await wire.read(4)).readUInt32BE(), maxBytes);
  const rest = readerOf(await wire.read(length));
  return { header: CALL_HEADER.decodeDelimited(rest), rest };
}

/** A client repeats a call under the same ids. */
function requestIdOf({ clientId, callId }: hadoop.CallHeader): string {
  return clientId.length === CLIENT_ID_BYTES ? `${clientId.toString('base64url')}:${callId}` : newRequestId();
}

function fail(wire: Wire, call: hadoop.CallHeader, fault: hadoop.ReplyFault, exception: JavaException): void {
  const status = call === NO_CALL ? 'REPLY_FATAL' : 'REPLY_ERROR';
  reply(wire, call, { status, fault, exceptionClass: exception.className, message: exception.message });
}

function reply(
  wire: Wire,
  call: hadoop.CallHeader,
  outcome: hadoop.ReplyHeaderInit,
  body = new Uint8Array() as Uint8Array,
): void {
  const { callId, clientId, retryCount } = call;
  const header = REPLY_HEADER.encodeDelimited({ callId, clientId, retryCount, ipcVersion: IPC_VERSION, ...outcome });
  const frame = Buffer.allocUnsafe(4 + header.length + body.length);
  frame.writeUInt32BE(header.length + body.length);
  frame.set(header, 4);
  frame.set(body, 4 + header.length);
  wire.write(frame);
}

function ipcException(name: string, message: string): JavaException {
  return new JavaException(`org.apache.hadoop.ipc.${name}`, message);
}
