// The part of the DOM that the page uses. TypeScript's own "dom" library is global, so naming it here would change the
// types of every program that imports this package. A test checks that the real DOM fits these interfaces.

export interface Listenable<Events> {
  addEventListener<Name extends keyof Events & string>(
    name: Name,
    listener: (event: Events[Name]) => void,
    options?: { capture?: boolean; signal?: AbortSignal },
  ): void;
}

export interface PageEvent {
  preventDefault(): void;
}

export interface Element extends Listenable<Record<"click" | "input" | "change" | "submit" | "toggle", PageEvent>> {
  textContent: string | null;
  hidden: boolean | "until-found";
  scrollTop: number;
  readonly scrollHeight: number;
  readonly clientHeight: number;
  readonly clientWidth: number;
  readonly childElementCount: number;
  readonly firstElementChild: { remove(): void } | null;
  readonly dataset: Record<string, string | undefined>;
  readonly style: { setProperty(name: string, value: string): void };
  setAttribute(name: string, value: string): void;
  append(...children: unknown[]): void;
  replaceChildren(...children: unknown[]): void;
  remove(): void;
  focus(): void;
}

export interface Control extends Element {
  value: string;
  readonly validity: { readonly badInput: boolean };
}

export interface Peer {
  postMessage(message: unknown, targetOrigin: string): void;
}

export interface Frame extends Element {
  readonly contentWindow: Peer | null;
}

export type ElementOf<Tag> = Tag extends "input" | "select" | "textarea" ? Control
  : Tag extends "iframe" ? Frame
  : Element;

export interface Document extends Listenable<{ visibilitychange: unknown }> {
  title: string;
  readonly hidden: boolean;
  readonly body: Element;
  readonly documentElement: Element;
  createElement(tag: string): Element;
  open(): unknown;
  write(html: string): void;
  close(): void;
}

export interface WindowEvents {
  load: unknown;
  message: { readonly source: unknown; readonly data: unknown };
  /** A script's error has a message. A resource that failed to load has only its target. */
  error: { readonly message?: string; readonly lineno?: number; readonly target: unknown };
  unhandledrejection: { readonly reason: unknown };
  securitypolicyviolation: { readonly blockedURI: string; readonly effectiveDirective: string };
}

export interface Window extends Listenable<WindowEvents> {
  readonly document: Document;
  readonly parent: Peer;
  readonly location: { readonly href: string; readonly search: string };
  readonly history: { replaceState(state: null, unused: string, url: URL): void };
  readonly navigator: { readonly language: string; readonly userActivation?: { readonly hasBeenActive: boolean } };
  readonly ResizeObserver: new (callback: () => void) => { observe(target: unknown): void };
  readonly EventSource: new (url: URL) => Listenable<{ message: unknown }> & { close(): void };
  matchMedia(query: string): { readonly matches: boolean };
  open(url: URL, target: string, features: string): unknown;
}
