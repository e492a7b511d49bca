/** Where an app reports to. It is called as `console` is. A logger from pino works too. */
export interface Logger {
  /** Requests and other routine news. */
  info(...data: unknown[]): void;
  /** Things to put right, such as a missing description. */
  warn(...data: unknown[]): void;
  /** Errors that nothing handled. */
  error(...data: unknown[]): void;
}

/** Logs an error with its stack. */
export function logError(logger: Logger, message: string, error: unknown): void {
  // Pino takes the error first, and drops whatever follows the message.
  if (Symbol.for("pino.serializers") in logger) logger.error(error instanceof Error ? error : { err: error }, message);
  // The message may hold a client's text, which must not be read as a format.
  else logger.error("%s", `${message}:`, error);
}
