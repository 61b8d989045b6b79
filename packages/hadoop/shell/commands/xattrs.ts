import { messageOf } from '#base';
import { decodeXattrValue, XATTR_ENCODINGS } from '#client';
import { UsageError } from '../arguments.ts';
import type { Command } from '../command.ts';
import { refusal } from '../item.ts';
import { onCluster } from '../metadata.ts';

const NAMESPACE = /^(user|trusted|security|system|raw)\./i;

function decode(written: string): Buffer {
  try {
    return decodeXattrValue(written);
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}

export const getfattr: Command = {
  usage: '[-R] {-n name | -d} [-e en] <path>',
  help: 'Shows one extended attribute (-n) or all (-d), encoded (-e) as text, hex or base64. With -R, also below.',
  flags: ['R', 'd'],
  valued: ['n', 'e'],
  max: 1,
  async run(shell, args) {
    const encode = XATTR_ENCODINGS.get(args.value('e')?.toLowerCase() ?? 'text');
    if (!encode) throw new UsageError(`Invalid/unsupported encoding option specified: ${args.value('e')}`);
    if (!args.has('n', 'd')) throw new UsageError("Must specify '-n name' or '-d' option.");
    await shell.forEachBelow(args.operands, args.has('R'), async (item) => {
      await shell.out.line(`# file: ${item.shown}`);
      const all = await onCluster(item).getXattrs(item.path);
      for (const name of args.has('d') ? all.keys() : [args.value('n')!]) {
        const value = all.get(name);
        if (!value) throw refusal(item, `Has no attribute ${name}`);
        await shell.out.line(value.length === 0 ? name : `${name}=${encode(value)}`);
      }
    });
  },
};

export const setfattr: Command = {
  usage: '{-n name [-v value] | -x name} <path>',
  help: 'Sets (-n) or removes (-x) an extended attribute, such as user.note. A value is text, 0xHEX or 0sBASE64.',
  valued: ['n', 'v', 'x'],
  max: 1,
  async run(shell, args) {
    if (args.has('n') === args.has('x')) throw new UsageError("Must specify either '-n name' or '-x name' option.");
    const name = args.value('n') ?? args.value('x')!;
    if (!NAMESPACE.test(name))
      throw new UsageError("An XAttr name must be prefixed with user/trusted/security/system/raw, followed by a '.'");
    const value = decode(args.value('v') ?? '');
    await shell.forEach(args.operands, (item) =>
      args.has('x') ? onCluster(item).removeXattr(item.path, name) : onCluster(item).setXattr(item.path, name, value),
    );
  },
};
