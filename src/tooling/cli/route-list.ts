import type { RouteTable } from "../../core/mod.ts";

/** The routes in columns, in the order in which they were declared. */
export function listRoutes({ routes, plainRoutes }: RouteTable): string {
  const rows = [
    ["Verb", "Path", "Action"],
    ...routes.map(({ kind, verb, path, controller, name }) => [
      kind === "socket" ? "SOCKET" : verb,
      path,
      `${controller.className}.${name}`,
    ]),
    ...plainRoutes.map(({ verb, path }) => [verb, path, "(plain route)"]),
  ];
  const [verbWidth, pathWidth] = [0, 1].map((column) => Math.max(...rows.map((row) => row[column].length)));
  return rows.map(([verb, path, action]) => `${verb.padEnd(verbWidth)}  ${path.padEnd(pathWidth)}  ${action}`)
    .join("\n");
}
