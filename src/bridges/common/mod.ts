// What the bridges share: naming another service's routes, and making a request from a call's values.

export { encodeBody, type Encoded, fileOf, type Pair, requestOf, textOf } from "./request.ts";
export { checkKeys, type ForeignRoute, listPaths, toolboxesOf } from "./toolboxes.ts";
