import { CliError, UsageError } from "./errors.ts";

const TIMEOUT_MS = 5000;

/** Throws unless the URL answers below 400. This is the health check for a container that has no curl. */
export async function checkHealth(text: string): Promise<string> {
  const url = URL.parse(text);
  if (url?.protocol !== "http:" && url?.protocol !== "https:") {
    throw new UsageError(`Cannot check "${text}": give a URL such as "http://127.0.0.1:3000/health"`);
  }
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  const { status, body } = await fetch(url, { redirect: "manual", signal }).catch((error) => {
    const cause = signal.aborted ? `no answer within ${TIMEOUT_MS / 1000} s` : (error.cause ?? error).message;
    throw new CliError(`Cannot reach ${url}: ${cause}`);
  });
  await body?.cancel();
  if (status >= 400) throw new CliError(`${url} answered ${status}`);
  return `${url} answered ${status}`;
}
