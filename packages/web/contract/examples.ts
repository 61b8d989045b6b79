/** The jobs in examples/ that make sense of any text file. */
export const EXAMPLES = {
  wordcount: { title: 'Count words', summary: 'How often each word occurs.' },
  'top-words': { title: 'Top words', summary: 'The ten most frequent, in two steps.' },
  sort: { title: 'Sort', summary: 'Every line, in order.' },
} as const;

export type ExampleName = keyof typeof EXAMPLES;
