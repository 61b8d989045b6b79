import { HowdahError } from '#base';
import type * as proto from '../generated/index.ts';
import { metricBy, Tally } from './metrics.ts';

type Handler = (...args: never[]) => unknown;

/** What one server has been asked, and what it has refused. */
export class CallCounts {
  private readonly calls = new Tally();
  private readonly seconds = new Tally();
  private readonly failures = new Tally('UNAUTHENTICATED', 'INTERNAL');

  /** The same handler, counted. Only an answer that is waited for is timed, so a stream adds no time. */
  counting(method: string, handler: unknown): Handler {
    return (...args) => {
      this.calls.add(method);
      const beganMs = performance.now();
      const ended = (): void => this.seconds.add(method, (performance.now() - beganMs) / 1000);
      const answer = (handler as Handler)(...args);
      if (answer instanceof Promise) answer.then(ended, ended);
      else ended();
      return answer;
    };
  }

  failed(error: unknown): void {
    this.failures.add(error instanceof HowdahError ? error.code : 'INTERNAL');
  }

  metrics(): proto.Metric[] {
    return [
      metricBy('method', 'howdah_rpc_calls_total', 'Calls received.', this.calls),
      metricBy('method', 'howdah_rpc_seconds_total', 'Time taken to answer calls other than streams.', this.seconds),
      metricBy('code', 'howdah_rpc_failures_total', 'Calls that were refused or failed.', this.failures),
    ];
  }
}
