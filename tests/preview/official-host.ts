// A host for the browser, made of the official client and the official bridge.
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { AppBridge, getToolUiResourceUri, PostMessageTransport } from "@modelcontextprotocol/ext-apps/app-bridge";

const info = { name: "host", version: "1.0.0" };
const capabilities = { extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } } };
const client = new Client(info, { capabilities });
const requestInit = { headers: { "X-API-Key": new URLSearchParams(location.search).get("key") } };
await client.connect(new StreamableHTTPClientTransport(new URL("/mcp", location.href), { requestInit }));

const tool = (await client.listTools()).tools.find(({ name }) => name === "bookings_show");
const { contents } = await client.readResource({ uri: getToolUiResourceUri(tool) });
const input = { id: 1 };
const result = await client.callTool({ name: tool.name, arguments: input });

const frame = document.body.appendChild(document.createElement("iframe"));
frame.id = "card";
frame.sandbox = "allow-scripts";
const bridge = new AppBridge(client, info, { serverTools: {} }, { hostContext: { theme: "dark", locale: "en-GB" } });
bridge.onerror = (error) => reportError(error);
bridge.onsizechange = ({ height }) => frame.height = height;
bridge.oninitialized = async () => {
  await bridge.sendToolInput({ arguments: input });
  await bridge.sendToolResult(result);
};
await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
frame.srcdoc = contents[0].text;
globalThis.bridge = bridge;
