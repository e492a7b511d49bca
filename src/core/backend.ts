/** State that the instances of an app share. */
export type Backend = object;

export function resolveBackend(backend: Backend | undefined): Backend | undefined {
  return backend;
}
