import { decodeXattrValue, XATTR_ENCODINGS } from '#client';
import { failToChangeXattr, xattrsOrFail } from '../hadoop-answers.ts';
import type { Call, Operations } from './call.ts';
import { invalidParameter } from './parameters.ts';

export const xattrOperations: Operations = {
  async 'GET GETXATTRS'({ dfs, path, parameters }) {
    const encode = XATTR_ENCODINGS.get(parameters.text('encoding')?.toLowerCase() ?? 'text');
    if (!encode) throw invalidParameter('encoding', 'It must be text, hex or base64');
    const found = await xattrsOrFail(dfs, path, parameters.all('xattr.name').map(canonical));
    return { XAttrs: found.map(([name, value]) => ({ name, value: value.length === 0 ? null : encode(value) })) };
  },

  async 'GET LISTXATTRS'({ dfs, path }) {
    return { XAttrNames: JSON.stringify([...(await dfs.getXattrs(path)).keys()]) };
  },

  'PUT SETXATTR'(call) {
    const { dfs, path, parameters } = call;
    const flags = parameters.options('flag', ['CREATE', 'REPLACE']);
    const only = flags?.size === 1 ? (flags.has('CREATE') ? 'create' : 'replace') : undefined;
    const value = decodeXattrValue(parameters.text('xattr.value') ?? '');
    return dfs.setXattr(path, nameOf(call), value, only).catch(failToChangeXattr);
  },

  'PUT REMOVEXATTR': (call) => call.dfs.removeXattr(call.path, nameOf(call)).catch(failToChangeXattr),
};

function nameOf({ parameters }: Call): string {
  return canonical(parameters.text('xattr.name') ?? parameters.missing('xattr.name'));
}

/** The namespace, before the first dot, may come in any case. */
function canonical(name: string): string {
  return name.replace(/^[^.]*/, (namespace) => namespace.toLowerCase());
}
