import { PassThrough } from 'node:stream';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Wire } from './wire.ts';

beforeEach(() => void vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] }));
afterEach(() => void vi.useRealTimers());

test('a frame that trickles in fails at its deadline', async () => {
  const socket = new PassThrough();
  const outcome = new Wire(socket).read(100).catch((error) => error.message);
  for (let second = 0; second < 20; second++) {
    socket.write('x');
    await vi.advanceTimersByTimeAsync(1000);
  }
  expect(await outcome).toContain('its end has not come in 20 s');
});

test('a client that stops reading is given up', async () => {
  const socket = new PassThrough({ transform: () => undefined });
  const wire = new Wire(socket);
  wire.write(Buffer.alloc(2 ** 20));
  const outcome = wire.room().catch((error) => error.message);
  await vi.advanceTimersByTimeAsync(8 * 60_000);
  expect(await outcome).toBe('The client stopped reading.');
});

test('it reads only so far ahead', async () => {
  const socket = new PassThrough();
  const wire = new Wire(socket);
  for (let count = 0; count < 64; count++) socket.write(Buffer.alloc(2 ** 16, count));
  await wire.read(1);
  await new Promise(setImmediate);
  expect(socket.writableLength).toBeGreaterThan(2 * 2 ** 20);
  expect((await wire.read(2 ** 22 - 1)).at(-1)).toBe(63);
});
