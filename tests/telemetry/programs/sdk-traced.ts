import { trace } from "@opentelemetry/api";
import { TracerProvider } from "@opentelemetry/sdk-trace";
import { createApp } from "@oribi/oribi";
import { openTelemetry } from "@oribi/oribi/telemetry";

const printer = { onStart() {}, onEnd: (span) => console.log(span.name) };
trace.setGlobalTracerProvider(new TracerProvider({ spanProcessors: [printer] }));
const app = createApp({ name: "test", version: "1", controllers: [], observers: [openTelemetry()] });
app.handle("GET", "/rooms/:id", () => new Response());
await app.fetch(new Request("http://app.test/rooms/7"));
