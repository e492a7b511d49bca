import type { Viewer } from "./page.ts";

/** For an app that has `rapidoc` in place of Swagger UI, or names its script as `viewer`. */
export const RAPIDOC: Viewer = {
  package: "rapidoc",
  script: "rapidoc",
  siblings: {},
  additions: {},
  page: (link) =>
    `<style>body { margin: 0 } rapi-doc { height: 100vh }</style>
<rapi-doc spec-url="${link("document.json")}" oauth-receiver="${link("oauth-receiver.html")}"
  color-scheme="system" show-header="false" show-method-in-nav-bar="as-colored-text" allow-spec-url-load="false"
  allow-spec-file-load="false" allow-spec-file-download="true" sort-endpoints-by="none"></rapi-doc>
<script type="module" src="${link("viewer.js")}"></script>`,
  oauthReceiver: (link) =>
    `<oauth-receiver></oauth-receiver>\n<script type="module" src="${link("viewer.js")}"></script>`,
};
