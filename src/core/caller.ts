/** Who makes a request, as authentication found out. */
export interface Caller {
  /** The same for all of this caller's requests, whichever token they carry. */
  readonly id: string;
  /** What the caller may do. */
  readonly scopes?: readonly string[];
}
