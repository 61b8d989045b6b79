import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { navigate, useQuery } from '../data/navigation.ts';
import { childOf } from '../data/paths.ts';
import { command } from '../data/requests.ts';
import { useStore } from '../data/store.ts';
import { DropZone, UploadButton } from '../files/drop-zone.tsx';
import { upload, uploads, type Picked } from '../files/uploads.ts';
import { EXAMPLES, jobAddress, type ExampleName, type Visitor } from '../index.ts';
import { Card, useTitle } from '../parts/basics.tsx';
import { useSubmission } from '../parts/dialog.tsx';
import { Icon } from '../parts/icon.tsx';

export function RunPage({ visitor }: { visitor: Visitor }): VNode {
  useTitle('Run an example');
  return (
    <>
      <div class="heading">
        <h1>Run an example</h1>
      </div>
      <Card>
        <ExampleForm home={visitor.home} />
      </Card>
    </>
  );
}

export function ExampleForm({ home }: { home: string }): VNode {
  const [input, setInput] = useState(useQuery('input'));
  const isUploading = useStore(uploads).some(({ isUnderWay }) => isUnderWay);
  const { onSubmit, isBusy, complaint } = useSubmission(async (field) => {
    navigate(jobAddress(await command('run-example', { example: field('example') as ExampleName, input })));
  });
  const take = (picks: Picked[]): void => {
    // Of a folder, all of it. Of several files, the first.
    if (picks[0]) setInput(childOf(home, picks[0].relativePath.split('/')[0]!));
    void upload(home, picks);
  };
  return (
    <DropZone onDrop={take}>
      <form class="example" onSubmit={onSubmit}>
        <fieldset>
          <legend>Drop a text file here, or name one that is in the cluster</legend>
          <div class="actions">
            <UploadButton onPick={take}>Upload a file</UploadButton>
            <input
              type="text"
              aria-label="Input"
              placeholder={`${home}/…`}
              required
              spellcheck={false}
              value={input}
              onInput={({ currentTarget }) => setInput(currentTarget.value)}
            />
          </div>
        </fieldset>
        <fieldset>
          <legend>Choose what to do with it</legend>
          <div class="examples">
            {Object.entries(EXAMPLES).map(([name, { title, summary }], index) => (
              <label>
                <input type="radio" name="example" value={name} defaultChecked={index === 0} />
                <strong>{title}</strong>
                <span>{summary}</span>
              </label>
            ))}
          </div>
        </fieldset>
        {complaint}
        <div class="actions">
          <button class="button primary" aria-busy={isBusy} disabled={isUploading}>
            <Icon name="play" />
            Run
          </button>
          <span class="muted">The result goes to a new folder in your home.</span>
        </div>
      </form>
    </DropZone>
  );
}
