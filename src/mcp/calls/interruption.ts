import { HttpError, toExactJson } from "../../http/mod.ts";
import { RawJson } from "../protocol/json.ts";
import type { Result } from "../protocol/json-rpc.ts";
import { MODERN_VERSIONS } from "../protocol/versions.ts";
import { type Answers, type Asker, type Questions, unwinding } from "./questions.ts";
import type { McpRequest } from "./request.ts";
import { sealAnswers } from "./request-state.ts";

/** Ends a request with something else than its usual result, such as a task. */
export class EarlyResult extends Error {
  constructor(readonly result: Result) {
    super("Input required");
  }
}

/** Ends a run with questions. `answers` are those that the next run needs again. */
export class InputRequired extends EarlyResult {
  constructor(readonly questions: Questions, readonly answers: Answers, requestState?: string) {
    super({ inputRequests: new RawJson(toExactJson(questions)), requestState, resultType: "input_required" });
  }
}

/** The part of a route's run that a question can end. */
export class Interruptible {
  /** What a `requestState` of this call is bound to. */
  subject: string | undefined;
  /** What the client has answered in the earlier rounds of this call. */
  answers: Answers | undefined;
  /** Set when a question or a task ends the run. It is thrown in place of whatever the route then answers. */
  interruption: Error | undefined;
  /** Stops the reading of a streamed output. */
  onInterrupt: (() => void) | undefined;
  /** Why a question could not be put. A stream that throws it has sent its status already, so it is kept here. */
  askError: Error | undefined;
  #asker: Asker | undefined;

  constructor(readonly request: McpRequest) {}

  get asker(): Asker {
    const { request } = this;
    return this.#asker ??= {
      capabilities: request.capabilities,
      isStrict: request.isStrict,
      answers: this.answers,
      used: new Map(),
      checkCanAsk: () => {
        // Nobody could answer in the middle of a script.
        if (request.script) throw this.interrupt(new InputRequired({}, new Map()));
        if (!request.canBeAsked) throw this.askError = cannotAsk();
      },
      suspend: (open) => this.suspend(open, this.#asker!.used),
      // The earlier versions have no error codes for these.
      refuse: (error) => request.isModern ? this.interrupt(error) : this.askError = new HttpError(400, error.message),
    };
  }

  async suspend(open: Questions, answers: Answers): Promise<Error> {
    const { request, subject } = this;
    const state = request.isModern && !request.script ? await sealAnswers(request, subject, answers) : undefined;
    return this.interrupt(new InputRequired(open, answers, state));
  }

  /** Gives the error that unwinds the route. */
  interrupt(outcome: Error): HttpError {
    this.interruption ??= outcome;
    this.onInterrupt?.();
    return unwinding(outcome.message);
  }
}

export function cannotAsk(): HttpError {
  const detail = `Cannot ask for input: that takes a call from a client of MCP ${MODERN_VERSIONS[0]}`;
  return new HttpError(400, detail);
}
