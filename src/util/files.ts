/** The text of a file or of a web address, or `undefined` if there is none. */
export async function readTextFile(location: string | URL): Promise<string | undefined> {
  const url = /^(file|https?):/.test(String(location)) ? new URL(location) : undefined;
  if (url && url.protocol !== "file:") {
    const response = await fetch(url);
    if (response.ok) return await response.text();
    await response.body?.cancel();
    if (response.status === 404) return undefined;
    throw new Error(`the server answered ${response.status}`);
  }
  // Imported here, so that an app that reads no file runs where there is no file system.
  const { readFile } = await import("node:fs/promises");
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(await readFile(url ?? location));
  } catch (error) {
    if ((error as { code?: string }).code === "ENOENT") return undefined;
    throw error;
  }
}
