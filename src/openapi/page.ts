/** What a viewer may load from beside the page. The routes are added before it is known which viewer there is. */
export const VIEWER_FILES = ["viewer.js", "viewer.css", "start.js", "oauth-receiver.js"] as const;

export type ViewerFile = typeof VIEWER_FILES[number];

/** The URL of one of the page's files, ready to go into an attribute. */
export type Link = (file: ViewerFile | "document.json" | "oauth-receiver.html") => string;

/** A program that shows an OpenAPI document in the browser. */
export interface Viewer {
  /** Its npm package. */
  readonly package: string;
  /** What resolves to its script. */
  readonly script: string;
  /** The other files that it needs, by their names in the script's folder. */
  readonly siblings: Partial<Record<ViewerFile, string>>;
  /** The text of the files that Oribi adds. */
  readonly additions: Partial<Record<ViewerFile, string>>;
  /** The HTML of the page. */
  page(link: Link): string;
  /** The HTML to which an OAuth provider sends its pop-up window back. */
  oauthReceiver(link: Link): string;
}

export function viewerPage(title: string, viewer: Viewer, link: Link): string {
  return htmlPage(
    title,
    `<noscript>This page needs JavaScript. <a href="${
      link("document.json")
    }">The OpenAPI document</a> does not.</noscript>
${viewer.page(link)}`,
  );
}

export function missingViewerPage(title: string, link: Link): string {
  return htmlPage(
    title,
    `<style>body { font: 1rem/1.6 system-ui, sans-serif; max-width: 40rem; margin: 4rem auto; padding: 0 1rem }</style>
<h1>${escapeHtml(title)}</h1>
<p>This page shows the API with Swagger UI, which was not found. Add it to the project and restart:</p>
<pre>SCARF_ANALYTICS=false npm install swagger-ui-dist\nSCARF_ANALYTICS=false bun add swagger-ui-dist</pre>
<p>The variable stops the package from reporting the install. For a compiled program, give <code>mountOpenApi</code> the
path of <code>swagger-ui-bundle.js</code> as <code>viewer</code>. The app's log says what is missing.</p>
<p><a href="${link("document.json")}">The OpenAPI document</a> is served without it.</p>`,
  );
}

export function htmlPage(title: string, body: string): string {
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<link rel="icon" href="data:,">
<title>${escapeHtml(title)}</title>
${body}
</html>
`;
}

export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
