import type { VNode } from 'preact';
import { useEffect } from 'preact/hooks';
import { ask, command, hasCode } from '../data/requests.ts';
import { useTitle } from '../parts/basics.tsx';
import { useSubmission } from '../parts/dialog.tsx';

const REFUSAL = 'That token was refused. It may have expired, be cut short, or belong to another cluster.';

async function enter(): Promise<void> {
  await ask('cluster', {});
  location.reload();
}

export function SignInPage(): VNode {
  useTitle('Sign in');
  const { onSubmit, isBusy, complaint } = useSubmission(async (field) => {
    await command('sign-in', { token: field('token') });
    await enter().catch((error: unknown) => {
      throw hasCode(error, 'UNAUTHENTICATED') ? new Error(REFUSAL) : error;
    });
  });
  // The token that was refused is forgotten by now, and on the gateway's own machine none is needed.
  useEffect(() => void enter().catch(() => undefined), []);
  return (
    <main class="sign-in">
      <form class="card" onSubmit={onSubmit}>
        <img src="/assets/icon.svg" alt="" />
        <h1>Sign in to Howdah</h1>
        <p>
          Run <code>howdah token</code> on a machine that has joined the cluster, and paste what it prints.
        </p>
        <label class="field">
          Token
          <input type="password" name="token" required autocomplete="off" ref={focusOnce} />
        </label>
        {complaint}
        <button class="button primary" aria-busy={isBusy}>
          Sign in
        </button>
      </form>
    </main>
  );
}

function focusOnce(input: HTMLInputElement | null): void {
  input?.focus();
}
