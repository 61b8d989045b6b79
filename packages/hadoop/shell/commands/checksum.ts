import { fileChecksum, WebHdfs } from '#client';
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
      const { fs, path } = item;
      const mode = shell.settings.get('checksumMode');
      const { algorithm, bytes } =
        fs instanceof WebHdfs && mode === 'MD5MD5CRC'
          ? await fs.checksum(path)
          : await fileChecksum(await fs.open(path), mode);
      const blockSize = args.has('v') ? [`BlockSize=${item.status.blockSize}`] : [];
      await shell.out.line([item.shown, algorithm, bytes.toString('hex'), ...blockSize].join('\t'));
    }),
};
