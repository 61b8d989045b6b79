import { evenBlocks, fileChecksum, WebHdfs, type FileReader, type FileSystem } from '#client';

export interface OpenFile {
  fs: FileSystem;
  reader: FileReader;
}

/**
 * A WebHDFS server works out its own file's checksum, which saves fetching the file. But that also depends on how the
 * file is stored there, so only a match settles the question. Otherwise both files are read.
 */
export async function haveSameContent(a: OpenFile, b: OpenFile, onRead: () => void): Promise<boolean> {
  if (a.reader.status.length !== b.reader.status.length) return false;
  if (a.reader.status.length === 0) return true;
  const { blockSize } = ([a, b].find(({ fs }) => fs instanceof WebHdfs) ?? a).reader.status;

  async function byReading({ reader }: OpenFile): Promise<Buffer> {
    async function* read(start?: number, end?: number): AsyncGenerator<Buffer> {
      for await (const chunk of reader.read(start, end)) {
        onRead();
        yield chunk;
      }
    }
    const { status } = reader;
    return (await fileChecksum({ status, blocks: evenBlocks({ ...status, blockSize }), read }, 'MD5MD5CRC')).bytes;
  }
  const byAsking = async (file: OpenFile): Promise<Buffer> =>
    file.fs instanceof WebHdfs ? (await file.fs.checksum(file.reader.status.path)).bytes : byReading(file);

  const [ofA, ofB] = await Promise.all([byAsking(a), byAsking(b)]);
  if (ofA.equals(ofB)) return true;
  const [readA, readB] = await Promise.all([
    a.fs instanceof WebHdfs ? byReading(a) : ofA,
    b.fs instanceof WebHdfs ? byReading(b) : ofB,
  ]);
  return readA.equals(readB);
}
