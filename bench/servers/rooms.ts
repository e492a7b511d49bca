import { serve } from "@oribi/oribi/serve";
import { createRoomsApp } from "../../examples/rooms/app.ts";
import { API_KEY, port } from "./work.ts";

const description = { version: 1, controllers: {}, types: {} } as const;
await serve(createRoomsApp({ apiKey: API_KEY, secret: crypto.randomUUID(), description }), { port });
