import { decodeXattrValue, XATTR_ENCODINGS } from '#client';
import { JavaException } from '../java-exceptions.ts';
import type { Call, Operations } from './call.ts';
import { invalidParameter } from './parameters.ts';

export const xattrOperations: Operations = {
  async 'GET GETXATTRS'({ dfs, path, parameters }) {
    const encode = XATTR_ENCODINGS.get(parameters.text('encoding')?.toLowerCase() ?? 'text');
    if (!encode) throw invalidParameter('encoding', 'It must be text, hex or base64');
    const stored = await dfs.getXattrs(path);
    const named = parameters.all('xattr.name').map(canonical);
    const XAttrs = (named.length > 0 ? named : [...stored.keys()]).map((name) => {
      const value = stored.get(name);
      if (!value)
        throw new JavaException('java.io.IOException', 'At least one of the attributes provided was not found.');
      return { name, value: value.length === 0 ? null : encode(value) };
    });
    return { XAttrs };
  },

  async 'GET LISTXATTRS'({ dfs, path }) {
    return { XAttrNames: JSON.stringify([...(await dfs.getXattrs(path)).keys()]) };
  },

  'PUT SETXATTR'(call) {
    const { dfs, path, parameters } = call;
    const flags = parameters.options('flag', ['CREATE', 'REPLACE']);
    const only = flags?.size === 1 ? (flags.has('CREATE') ? 'create' : 'replace') : undefined;
    return dfs.setXattr(path, nameOf(call), decodeXattrValue(parameters.text('xattr.value') ?? ''), only);
  },

  'PUT REMOVEXATTR': (call) => call.dfs.removeXattr(call.path, nameOf(call)),
};

function nameOf({ parameters }: Call): string {
  return canonical(parameters.text('xattr.name') ?? parameters.missing('xattr.name'));
}

/** The namespace, before the first dot, may come in any case. */
function canonical(name: string): string {
  return name.replace(/^[^.]*/, (namespace) => namespace.toLowerCase());
}
