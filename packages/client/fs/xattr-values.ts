// How Hadoop writes an extended attribute's value as text, on a command line and in WebHDFS.
import { HowdahError } from '#base';

export const XATTR_ENCODINGS = new Map<string, (value: Buffer) => string>([
  ['text', (value) => `"${value.toString()}"`],
  ['hex', (value) => `0x${value.toString('hex')}`],
  ['base64', (value) => `0s${value.toString('base64')}`],
]);

export function decodeXattrValue(written: string): Buffer {
  if (/^".*"$/s.test(written)) return Buffer.from(written.slice(1, -1));
  if (!/^0[xs]/i.test(written)) return Buffer.from(written);
  // Buffer.from would drop what it cannot decode.
  if (/^0x([\da-f]{2})*$/i.test(written)) return Buffer.from(written.slice(2), 'hex');
  if (/^0s[\w+/-]*={0,2}$/i.test(written)) return Buffer.from(written.slice(2), 'base64');
  const message = `${written} is neither hexadecimal after 0x nor base64 after 0s. Put text in double quotes.`;
  throw new HowdahError('INVALID_ARGUMENT', message);
}
