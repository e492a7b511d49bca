/**
 * Observers, which see each call start and end: traces and metrics, an audit log, or one of your own.
 *
 * @module
 */

export type { CallOutcome, EndedCall, ObservedCall, ObservedMessage, Observer } from "../core/mod.ts";
export { type AuditLog, auditLog, type AuditLogOptions, type AuditRecord } from "./audit-log.ts";
export { openTelemetry, type OpenTelemetryOptions } from "./open-telemetry.ts";
