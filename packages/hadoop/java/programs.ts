import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { errnoOf, HowdahError, KIB, TextTail } from '#base';

const OUTPUT_SHOWN_CHARACTERS = 4 * KIB;

export function explainSpawnFailure(error: unknown, program: string, remedy: string): unknown {
  return errnoOf(error) === 'ENOENT' ? new HowdahError('NOT_FOUND', `${program} is not on PATH. ${remedy}.`) : error;
}

/** Runs one step of the set-up. What it prints is shown only if it fails. */
export async function runStep(
  program: string,
  args: readonly string[],
  { ifMissing, ...options }: { cwd?: string; env?: NodeJS.ProcessEnv; ifMissing: string },
): Promise<void> {
  const child = spawn(program, args, { ...options, stdio: ['ignore', 'pipe', 'pipe'] });
  const output = new TextTail(OUTPUT_SHOWN_CHARACTERS);
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (text: string) => output.append(text));
  await once(child, 'close').catch((error: unknown) => {
    throw explainSpawnFailure(error, program, ifMissing);
  });
  if (child.exitCode !== 0) throw new HowdahError('BAD_STATE', `${program} failed:\n${output.text.trimEnd()}`);
}
