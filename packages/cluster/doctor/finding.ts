import type { Survey } from './survey.ts';

export interface Finding {
  /** A problem keeps something from working now. A warning may, some day or for some jobs. */
  level: 'ok' | 'warning' | 'problem';
  text: string;
  remedy?: string;
}

/** It does no I/O. It gives no finding if the survey holds nothing to judge by. */
export type Check = (survey: Survey) => Finding[];

export const problem = (text: string, remedy: string): Finding => ({ level: 'problem', text, remedy });
export const warning = (text: string, remedy: string): Finding => ({ level: 'warning', text, remedy });

/** The faults, each once, or else the good news. */
export function faultsOr(allWell: string, faults: Finding[]): Finding[] {
  const distinct = [...new Map(faults.map((fault) => [fault.text, fault])).values()];
  return distinct.length > 0 ? distinct : [{ level: 'ok', text: allWell }];
}

/** The hosts that share each value, as in `[['3.11', 'a, b']]`. */
export function hostsByValue(pairs: (readonly [host: string, value: string])[]): [value: string, hosts: string][] {
  const hostsWith = (value: string): Set<string> =>
    new Set(pairs.filter((pair) => pair[1] === value).map(([host]) => host));
  return [...new Set(pairs.map(([, value]) => value))].map((value) => [value, [...hostsWith(value)].join(', ')]);
}
