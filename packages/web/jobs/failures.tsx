import type { VNode } from 'preact';
import { visibleText } from '../data/format.ts';
import { jobAddress, type Failure, type JobDetail } from '../index.ts';
import { Card, Name, Notice, Prose } from '../parts/basics.tsx';

export function logAddress(jobId: string, attemptId: string): string {
  return `${jobAddress(jobId, 'tasks')}?attempt=${encodeURIComponent(attemptId)}`;
}

export function FailureNotice({ job, failure }: { job: JobDetail; failure: Failure }): VNode {
  const { message, detail, advice } = failure;
  return (
    <Notice tone={job.state === 'KILLED' ? 'warning' : 'critical'} title={<Prose text={visibleText(message)} />}>
      {detail && <pre tabIndex={0}>{visibleText(detail)}</pre>}
      {advice && (
        <p>
          <Prose text={advice} />
        </p>
      )}
      <Whereabouts jobId={job.id} failure={failure} />
    </Notice>
  );
}

export function Retries({ job: { id, retried } }: { job: JobDetail }): VNode | null {
  if (retried.length === 0) return null;
  return (
    <Card title="Failures that were retried">
      <ul class="retries">
        {retried.map((failure) => (
          <li key={failure.attemptId}>
            <Prose text={visibleText(failure.message)} />
            <Whereabouts jobId={id} failure={failure} />
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Whereabouts({
  jobId,
  failure: { attemptId, host, input },
}: {
  jobId: string;
  failure: Failure;
}): VNode | null {
  if (!attemptId) return null;
  return (
    <p class="muted">
      On {host}
      {input && (
        <>
          , reading <Name of={input} />
        </>
      )}
      . <a href={logAddress(jobId, attemptId)}>Open its log</a>
    </p>
  );
}
