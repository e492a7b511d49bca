// Listening, WebSockets and workers, on Deno and Bun.

export { ManagedSocket } from "./managed-socket.ts";
export { SERVE_RULES, ServeError, type ServeOptions, type Server } from "./options.ts";
export { exitOnSignal, exitOnUncaught, isCompiled } from "./process.ts";
export { startServer } from "./serve.ts";
export { startServices, stopServices } from "./services.ts";
export { type Opener, SocketAdapter } from "./socket-adapter.ts";
export { assignedPort } from "./worker.ts";
