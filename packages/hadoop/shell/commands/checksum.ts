import { fileChecksum } from '#client';
import type { Command } from '../command.ts';
import { requireFile } from '../item.ts';

export const checksum: Command = {
  usage: '[-v] <src> ...',
  help: `Reads files and prints the checksums that HDFS would give them. With -v, also their block size.
With -D dfs.checksum.combine.mode=COMPOSITE_CRC it is the CRC32C of the content, whatever the block size.`,
  flags: ['v'],
  run: (shell, args) =>
    shell.forEach(args.operands, async (item) => {
      requireFile(item);
      const reader = await item.fs.open(item.path);
      const { algorithm, bytes } = await fileChecksum(reader, shell.settings.get('checksumMode'));
      const blockSize = args.has('v') ? [`BlockSize=${item.status.blockSize}`] : [];
      await shell.out.line([item.shown, algorithm, bytes.toString('hex'), ...blockSize].join('\t'));
    }),
};
