import { createSecureContext } from 'node:tls';
import * as grpc from '@grpc/grpc-js';
import { RpcClient, type Caller } from './client.ts';
import type { Service } from './contracts.ts';
import { requireListening, type Dialing } from './dialing.ts';
import { CERTIFIED_NAMES, MIN_TLS_VERSION } from './network.ts';
import { CLIENT_OPTIONS } from './transport.ts';

/** The quickest that TLS 1.3 has, and the one that every implementation must offer. */
const CIPHER = 'TLS_AES_128_GCM_SHA256';

interface Channel {
  client: grpc.Client;
  /** The guards have passed it since it connected, so it leads to the right process for as long as it lasts. */
  vouchedFor: boolean;
}

/** One connection to each peer, opened on first use. An idle one does not keep the process alive. */
export class Channels {
  private readonly open = new Map<string, Channel>();
  private credentials: grpc.ChannelCredentials | undefined;

  /** `guard` may throw, to keep an address from being dialled. */
  constructor(
    readonly dialing: Dialing = {},
    private readonly guard?: (address: string) => void,
  ) {}

  client<Definition>(service: Service<Definition, unknown>, address: string, caller: Caller): RpcClient<Definition> {
    const name = this.dialing.trust && CERTIFIED_NAMES[service.audience === 'hosts' ? 'hosts' : 'masters'];
    const key = name ? `${name} ${address}` : address;
    return new RpcClient(service, address, caller, () => this.connect(key, address, name));
  }

  close(): void {
    for (const key of this.open.keys()) this.drop(key);
  }

  private connect(key: string, address: string, certifiedName: string | undefined): grpc.Client {
    const channel = this.open.get(key);
    const state = channel?.client.getChannel().getConnectivityState(false);
    const isConnected = state === grpc.connectivityState.READY;
    if (isConnected && channel?.vouchedFor) return channel.client;
    // A channel in backoff would refuse calls to a daemon that has just come back.
    if (state === grpc.connectivityState.TRANSIENT_FAILURE) this.drop(key);
    try {
      this.guard?.(address);
      const master = this.dialing.masters?.[address];
      if (master) requireListening(address, master);
    } catch (error) {
      // Left open, it would go on dialling by itself.
      this.drop(key);
      throw error;
    }
    const client = this.open.get(key)?.client ?? this.dial(address, certifiedName);
    this.open.set(key, { client, vouchedFor: isConnected });
    return client;
  }

  private dial(address: string, certifiedName: string | undefined): grpc.Client {
    if (!certifiedName) return new grpc.Client(address, grpc.credentials.createInsecure(), CLIENT_OPTIONS);
    this.credentials ??= grpc.credentials.createFromSecureContext(
      createSecureContext({ ca: this.dialing.trust, minVersion: MIN_TLS_VERSION, ciphers: CIPHER }),
    );
    // With its scheme, a host that is called `unix` is still a host.
    return new grpc.Client(`dns:${address}`, this.credentials, {
      ...CLIENT_OPTIONS,
      'grpc.ssl_target_name_override': certifiedName,
    });
  }

  private drop(key: string): void {
    this.open.get(key)?.client.close();
    this.open.delete(key);
  }
}
