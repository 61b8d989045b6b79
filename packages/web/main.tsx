import { render } from 'preact';
import { followLinks } from './data/navigation.ts';
import { App } from './shell/app.tsx';
import { listenForShortcuts } from './shell/shortcuts.ts';
import { applyTheme } from './shell/theme.ts';

applyTheme();
followLinks();
listenForShortcuts();
render(<App />, document.getElementById('app')!);
