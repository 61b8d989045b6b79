export const childOf = (directory: string, name: string): string => `${directory === '/' ? '' : directory}/${name}`;

export const parentOf = (path: string): string => path.slice(0, path.lastIndexOf('/')) || '/';

export const nameOf = (path: string): string => path.slice(path.lastIndexOf('/') + 1) || '/';

/** What someone typed, as an absolute path. A browser would resolve dots by itself, in the wrong tree. */
export function resolve(directory: string, typed: string): string {
  return typed
    .split('/')
    .filter((part) => part !== '' && part !== '.')
    .reduce((path, part) => (part === '..' ? parentOf(path) : childOf(path, part)), typed[0] === '/' ? '/' : directory);
}
