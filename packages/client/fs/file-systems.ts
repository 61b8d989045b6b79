import { hostname } from 'node:os';
import { resolve } from 'node:path';
import { HowdahError } from '#base';
import type { FileSystem } from './file-system.ts';
import { LocalFileSystem } from './local-file-system.ts';
import { Endpoint, isWebHdfsScheme } from './webhdfs/endpoint.ts';
import { WebHdfs } from './webhdfs/webhdfs.ts';

/** The port that Hadoop assumes when an `hdfs://` address has none. */
const IMPLIED_HDFS_PORT = 8020;

export interface Location {
  fs: FileSystem;
  /** Absolute and normalised. */
  path: string;
}

/** The file systems that a command or job can name. */
export interface FileSystems {
  default: FileSystem;
  local: FileSystem;
  /** A path with no scheme is on `fallback`, or else on the default file system. */
  locate(pathOrUri: string, fallback?: FileSystem): Location;
}

export interface PathOrUri {
  /** In lower case. Absent for a plain path. */
  scheme: string | undefined;
  authority: string;
  path: string;
}

/**
 * Unlike a URL parser, this decodes nothing and knows no query or fragment. A colon starts a scheme only before `//`,
 * or in `file:/` and `hdfs:/`, so a name such as `t09:30` is just a name.
 */
export function splitUri(text: string): PathOrUri {
  const match = /^([a-z][a-z\d+.-]*):\/\/([^/]*)(.*)$/is.exec(text) ?? /^(file|hdfs):()(\/.*)$/is.exec(text);
  if (!match) return { scheme: undefined, authority: '', path: text };
  return { scheme: match[1]!.toLowerCase(), authority: match[2]!, path: match[3]! };
}

/** Without a cluster, as for `--local`, this machine's file system is the default one. */
export function fileSystems(cluster: FileSystem | undefined): FileSystems {
  const local = new LocalFileSystem();
  const standard = cluster ?? local;
  // One object for each, since commands compare file systems by identity.
  const remotes = new Map<string, WebHdfs>();

  function named(uri: string, { scheme, authority }: PathOrUri): FileSystem {
    const refuse = (reason: string): HowdahError =>
      new HowdahError('INVALID_ARGUMENT', `\`${uri}': ${reason}`, { path: uri });
    if (scheme === 'file') {
      if (authority === '' || authority === 'localhost') return local;
      throw refuse(`A file: URI cannot name the host ${authority}. A local path has three slashes: file:///path`);
    }
    if (isWebHdfsScheme(scheme)) {
      const remote = new WebHdfs(new Endpoint(scheme, authority));
      if (!remotes.has(remote.uri)) remotes.set(remote.uri, remote);
      return remotes.get(remote.uri)!;
    }
    if (scheme !== 'hdfs')
      throw refuse(`No FileSystem for scheme "${scheme}". Howdah knows hdfs:, file:, webhdfs: and swebhdfs:`);
    if (!cluster) throw refuse('This command runs without a cluster, so it cannot use hdfs: paths');
    const ours = [cluster.uri, cluster.alias ?? cluster.uri].map((own) => endpoint(splitUri(own).authority));
    if (authority === '' || ours.includes(endpoint(authority))) return cluster;
    throw refuse(`Wrong FS: this cluster is ${cluster.uri}, or hdfs:///path. For another, use webhdfs://HOST:9870`);
  }

  return {
    default: standard,
    local,
    locate(pathOrUri, fallback = standard) {
      if (pathOrUri === '') throw new HowdahError('INVALID_ARGUMENT', 'Can not create a Path from an empty string');
      const parts = splitUri(pathOrUri);
      const fs = parts.scheme === undefined ? fallback : named(pathOrUri, parts);
      return { fs, path: parts.path.startsWith('/') ? resolve(parts.path) : resolve(fs.workingDirectory, parts.path) };
    },
  };
}

/** The host and port of an `hdfs://` authority, with every name of this machine as `localhost`. */
export function parseAuthority(authority: string): { host: string; port: number } {
  const [, host = '', port] = /^(.*?)(?::(\d+))?$/s.exec(authority.toLowerCase())!;
  const isThisMachine = ['127.0.0.1', '0.0.0.0', '[::1]', hostname().toLowerCase()].includes(host);
  return { host: isThisMachine ? 'localhost' : host, port: Number(port ?? IMPLIED_HDFS_PORT) };
}

function endpoint(authority: string): string {
  const { host, port } = parseAuthority(authority);
  return `${host}:${port}`;
}
