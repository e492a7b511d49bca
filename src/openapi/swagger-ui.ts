import type { Viewer } from "./page.ts";

// Runs in the browser. It is a file of its own, since the page's policy allows no inline script.
const START = `const root = document.getElementById("viewer");
const absolute = (link) => new URL(link, location.href).href;

const dark = matchMedia("(prefers-color-scheme: dark)");
dark.onchange = () => document.documentElement.classList.toggle("dark-mode", dark.matches);
dark.onchange();

const adjustments = ({ React }) => ({
  components: {
    InfoUrl: ({ url }) => React.createElement("a", { href: url, download: "openapi.json" }, "Download the OpenAPI document"),
  },
  wrapComponents: {
    // An optional field of a form that is left empty is not sent, unless its box is ticked.
    ParameterIncludeEmpty: (Original) => (props) =>
      React.createElement(Original, { ...props, isIncludedOptions: { ...props.isIncludedOptions, defaultValue: false } }),
  },
  statePlugins: {
    auth: {
      wrapSelectors: {
        // A page cannot set a cookie for a request, so a field for one would do nothing.
        definitionsToAuthorize: (original) => (...state) =>
          original(...state).filterNot((schemes) => schemes.every((scheme) => scheme.get("in") === "cookie")),
      },
    },
    spec: {
      wrapActions: {
        // OpenAPI sends each item of a list as a part of its own, but Swagger UI joins them unless it is told not to.
        executeRequest: (original) => (request) => {
          const form = request.spec.paths[request.pathName][request.method].requestBody?.content["multipart/form-data"];
          for (const [name, { type, items }] of Object.entries(form?.schema?.properties ?? {})) {
            if (type === "array" && items?.type !== "object") (form.encoding ??= {})[name] ??= { explode: true };
          }
          return original(request);
        },
      },
      wrapSelectors: {
        // The button sends a plain request, which cannot open a WebSocket.
        allowTryItOutFor: (_original, { specSelectors }) => (_state, path, method) =>
          !specSelectors.specJson().hasIn(["paths", path, method, "responses", "101"]),
      },
    },
  },
});

SwaggerUIBundle({
  domNode: root,
  url: absolute(root.dataset.document),
  oauth2RedirectUrl: absolute(root.dataset.oauthReceiver),
  plugins: [adjustments],
  deepLinking: true,
  tryItOutEnabled: true,
  showCommonExtensions: true,
  // The default is a service on the internet, which would be told the document's address.
  validatorUrl: null,
}).initOAuth({ usePkceWithAuthorizationCodeGrant: true });
`;

// Swagger UI's own styles hide the keyboard's focus on several controls.
const STYLE =
  "body { margin: 0 } #viewer :focus-visible { outline: 2px solid #2f7de1 !important; outline-offset: 1px }";

/** The default viewer. */
export const SWAGGER_UI: Viewer = {
  package: "swagger-ui-dist",
  script: "swagger-ui-dist/swagger-ui-bundle.js",
  siblings: { "viewer.css": "swagger-ui.css", "oauth-receiver.js": "oauth2-redirect.js" },
  additions: { "start.js": START },
  page: (link) =>
    `<link rel="stylesheet" href="${link("viewer.css")}">
<style>${STYLE}</style>
<div id="viewer" data-document="${link("document.json")}" data-oauth-receiver="${link("oauth-receiver.html")}"></div>
<script src="${link("viewer.js")}"></script>
<script type="module" src="${link("start.js")}"></script>`,
  oauthReceiver: (link) => `<script src="${link("oauth-receiver.js")}"></script>`,
};
