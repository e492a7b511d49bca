import type { CallOutcome, EndedCall, ObservedCall, Observer } from "../core/mod.ts";
import { checkOptions, clip, is, type Rules } from "../util/mod.ts";
import { errorName, type IsSecret, plain, safeArguments, safeTarget, secretNames } from "./redact.ts";

/** One call in the audit log. It is plain JSON, and a member that does not apply is absent. */
export interface AuditRecord {
  /** The version of this format. Members may be added without a change to it. */
  readonly version: 1;
  /** When the call started, in ISO 8601. */
  readonly time: string;
  /** How it came: `http`, `tool`, `prompt`, `resource`, or `mcp` for any other message. */
  readonly kind: string;
  /** The HTTP method, or the message's method. */
  readonly method: string;
  /** What the client asked for, with no query: a path, a tool's or a prompt's name, a URI or a method. */
  readonly target: string;
  /** The app's own name for that, if it has such a thing: `GET /rooms/:id`, `rooms_show`. */
  readonly operation?: string;
  /** The controller and the method, such as `rooms.show`. It is the same for every kind of call. */
  readonly action?: string;
  /** The path of the MCP server that got the message. */
  readonly server?: string;
  /** The tool through which the real one was called. */
  readonly proxy?: string;
  /** The caller's id. */
  readonly caller?: string;
  /** The name of the scheme that admitted the caller. */
  readonly scheme?: string;
  /** The client's address. */
  readonly clientIp?: string;
  /** How it ended. */
  readonly outcome: CallOutcome;
  /** The HTTP status, or for a message that reached no route the nearest one. */
  readonly status: number;
  /** Why it was refused, where the status does not say: `unknown_name`, `wrong_proxy` or `skipped`. */
  readonly reason?: string;
  /** The class of what was thrown. Its message is left out, as that may repeat a secret. */
  readonly error?: string;
  /** Present if the client left, or cancelled, before the end. */
  readonly clientLeft?: true;
  /** In milliseconds. */
  readonly duration: number;
  /** The request's id, from the `requestId` middleware. */
  readonly requestId?: string;
  /** The trace's id, from `openTelemetry`. */
  readonly traceId?: string;
  /** With the option `arguments`, if the call got as far as having them. */
  readonly arguments?: Readonly<Record<string, unknown>>;
}

/** What {@linkcode auditLog} records. */
export interface AuditLogOptions {
  /** Records the arguments of every call, or of those for which the function returns true. The default is false. */
  readonly arguments?: boolean | ((call: ObservedCall) => boolean);
  /** More names whose values are hidden. A name is hidden if it holds one of these, whatever its case and separators. */
  readonly redact?: readonly string[];
  /** Leaves out the calls for which it returns true, such as health checks. */
  readonly skip?: (call: EndedCall) => boolean;
}

/** The observer that {@linkcode auditLog} gives. */
export interface AuditLog extends Observer {
  /** Resolves when the writes that have begun are over. Wait for it before the process exits. */
  flush(): Promise<void>;
}

const RULES: Rules<AuditLogOptions> = {
  arguments: is.either(is.flag, is.callback),
  redact: {
    wanted: "a list of names",
    test: (value) => is.texts.test(value) && (value as string[]).every((name) => plain(name) !== ""),
  },
  skip: is.callback,
};

const MAX_NAME = 200;

/**
 * Gives `write` one record for each call as it ends, refused ones included. A record holds no header and no query.
 *
 * ```ts ignore
 * createApp({ name, version, controllers, observers: [auditLog((record) => console.log(JSON.stringify(record)))] });
 * ```
 */
export function auditLog(write: (record: AuditRecord) => unknown, options: AuditLogOptions = {}): AuditLog {
  if (typeof write !== "function") throw new TypeError("auditLog needs a function that takes each record");
  checkOptions("auditLog", options, RULES);
  const { arguments: wantsArguments, skip } = options;
  const isSecret = secretNames(options.redact);
  const argumentsOf = new WeakMap<ObservedCall, Record<string, unknown>>();
  const writes = new Set<Promise<unknown>>();

  const keepArguments: Observer["arguments"] = (call, args) => {
    if (typeof wantsArguments === "function" && !wantsArguments(call)) return;
    argumentsOf.set(call, safeArguments(args, isSecret));
  };
  const record = (call: EndedCall): Promise<unknown> => {
    const written = Promise.try(write, recordOf(call, argumentsOf.get(call), isSecret));
    writes.add(written);
    return written.finally(() => writes.delete(written));
  };
  return {
    arguments: wantsArguments ? keepArguments : undefined,
    end(call): unknown {
      // A request's messages stand for it, and a probe is only a step in checking the caller.
      if (call.messages > 0 || call.kind === "probe") return;
      try {
        if (skip?.(call)) return;
      } catch (error) {
        // A fault in `skip` is logged, and must not cost the record.
        return record(call).then(() => Promise.reject(error));
      }
      return record(call);
    },
    flush: async () => void await Promise.allSettled(writes),
  };
}

function recordOf(call: EndedCall, args: AuditRecord["arguments"], isSecret: IsSecret): AuditRecord {
  const { action, caller, parent, requestId } = call;
  const record: AuditRecord = {
    version: 1,
    time: new Date(call.startTime).toISOString(),
    kind: call.kind,
    method: clip(call.method, MAX_NAME),
    target: safeTarget(call, isSecret),
    operation: call.operation,
    action: action && `${action.controller.name}.${action.name}`,
    server: parent && safeTarget(parent, isSecret),
    proxy: call.message?.proxy,
    caller: caller && clip(String(caller.id)),
    scheme: call.scheme,
    clientIp: call.clientIp && clip(call.clientIp, MAX_NAME),
    outcome: call.outcome,
    status: call.status,
    reason: call.reason,
    error: call.error === undefined ? undefined : errorName(call.error),
    clientLeft: call.clientLeft || undefined,
    duration: Math.round(call.duration * 100) / 100,
    requestId: requestId && clip(requestId, MAX_NAME),
    traceId: call.traceId,
    arguments: args,
  };
  return Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined)) as AuditRecord;
}
