/** A failure that is printed as one line, without a stack. */
export class CliError extends Error {
  constructor(message: string, readonly exitStatus: number = 1) {
    super(message);
  }
}

export class UsageError extends CliError {
  constructor(message: string) {
    super(`${message} (see --help)`, 2);
  }
}

/** Turns a rejection into one line, keeping a message that already says what failed. */
export function failedTo(task: string): (error: Error) => never {
  return ({ message }) => {
    throw new CliError(message.startsWith("Cannot ") ? message : `Cannot ${task}: ${message}`);
  };
}
