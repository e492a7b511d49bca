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

/** A `catch` handler that rethrows as a `CliError`, with "Cannot <task>" in front unless the message has its own. */
export function failedTo(task: string): (error: Error) => never {
  return ({ message }) => {
    throw new CliError(message.startsWith("Cannot ") ? message : `Cannot ${task}: ${message}`);
  };
}
