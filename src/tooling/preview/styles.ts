import { VARIABLES } from "./variables.ts";

/** The style sheet of the previewer's pages. */
export const STYLES: string = `
:root {
  ${Object.entries(VARIABLES).map(([name, value]) => `${name}: ${value};`).join("\n  ")}
  --accent: light-dark(#b4500f, #f0a05a);
  --line: 1px solid var(--color-border-secondary);
  color-scheme: light dark;
  scrollbar-width: thin;
}
[data-theme=light] { color-scheme: light; }
[data-theme=dark] { color-scheme: dark; }
* { box-sizing: border-box; margin: 0; min-width: 0; }
[hidden], .error:empty, #notice:empty { display: none !important; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: -1px; }
body {
  display: flex; flex-direction: column; height: 100dvh; font: 14px/1.45 var(--font-sans);
  color: var(--color-text-primary); background: var(--color-background-primary);
}
a { color: inherit; text-decoration: none; }
h1 { font-size: 18px; letter-spacing: -.01em; overflow-wrap: anywhere; }
h2 { font-size: 11px; letter-spacing: .06em; text-transform: uppercase; color: var(--color-text-tertiary); }
pre, code, textarea { font: 12px/1.55 var(--font-mono); }
pre { white-space: pre-wrap; overflow-wrap: anywhere; }
.key { color: var(--color-text-info); }
.string { color: var(--color-text-success); }
.hint { font-size: 12px; color: var(--color-text-tertiary); overflow-wrap: anywhere; }
.heading { display: flex; align-items: center; gap: 8px; height: 36px; flex: none; }
.heading button { margin: 0 -8px 0 auto; }
.badges { display: inline-flex; flex-wrap: wrap; gap: 6px; }
.badge {
  padding: 2px 8px; border-radius: 99px; font-size: 12px; overflow-wrap: anywhere;
  color: var(--color-text-secondary); background: var(--color-background-tertiary);
}
${
  ["success", "warning", "info", "danger"].map((role) =>
    `.badge.${role} { color: var(--color-text-${role}); background: var(--color-background-${role}); }`
  ).join("\n")
}

button { padding: 5px 12px; border: 0; border-radius: 6px; font: inherit; color: inherit; background: none; cursor: pointer; }
.primary {
  position: sticky; bottom: 12px; box-shadow: 0 6px 0 12px var(--color-background-primary); margin-top: 6px;
  padding: 8px; font-weight: 600; color: var(--color-text-inverse); background: var(--color-background-inverse);
}
.primary:hover { background: var(--color-border-inverse); }
.quiet { padding: 3px 8px; font-size: 12px; color: var(--color-text-secondary); }
.quiet:hover { background: var(--color-background-tertiary); }
.segmented { display: flex; padding: 2px; border-radius: 8px; background: var(--color-background-tertiary); }
.segmented button { padding: 4px 11px; font-size: 13px; color: var(--color-text-secondary); }
.segmented [aria-pressed=true] {
  color: var(--color-text-primary); background: light-dark(#fff, #484853); box-shadow: var(--shadow-sm);
}

header { display: flex; flex-wrap: wrap; justify-content: space-between; gap: 8px 16px; padding: 10px 20px; border-bottom: var(--line); }
nav, .brand, .controls { display: flex; align-items: center; gap: 10px; }
.brand { flex: none; font-weight: 600; }
.mark {
  width: 22px; height: 22px; border-radius: 6px;
  background: linear-gradient(#fff 0 0) 5px 6px / 12px 4px no-repeat, linear-gradient(#fffa 0 0) 5px 13px / 7px 3px no-repeat,
    linear-gradient(135deg, #f0a05a, #b4500f);
}
.place { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; color: var(--color-text-secondary); }
.place::before { content: "/"; margin-right: 10px; color: var(--color-text-disabled); }

.index { width: 100%; max-width: 760px; margin: 0 auto; padding: 48px 20px; }
.index h1 { font-size: 28px; }
.lead { margin: 4px 0 28px; color: var(--color-text-secondary); }
.group { margin-bottom: 20px; border: var(--line); border-radius: 12px; overflow: hidden; }
.group h2 { padding: 10px 16px; background: var(--color-background-secondary); }
h2.file { font: 600 13px var(--font-mono); letter-spacing: 0; text-transform: none; color: inherit; }
.tool { display: flex; align-items: center; gap: 16px; padding: 12px 16px; border-top: var(--line); }
.tool:hover strong { color: var(--accent); }
.tool .badges { justify-content: end; }
.about { display: grid; flex: 1; gap: 2px; overflow-wrap: anywhere; }
.about span { color: var(--color-text-secondary); }
.empty { margin-bottom: 20px; padding: 32px; border: var(--line); border-radius: 12px; text-align: center; }

.workbench { display: grid; flex: 1; min-height: 0; grid-template: minmax(0, 1fr) clamp(160px, 33vh, 380px) / 320px 1fr; }
aside { grid-row: span 2; overflow: auto; border-right: var(--line); }
aside section, aside form, .panel > h1 { padding: 18px 20px; border-bottom: var(--line); }
aside #headers { padding-top: 8px; border: 0; }
.summary, form, fieldset { display: grid; gap: 12px; }
.description { white-space: pre-line; overflow-wrap: anywhere; color: var(--color-text-secondary); }
fieldset { padding: 8px 0 0 12px; border: 0; border-left: 2px solid var(--color-border-secondary); }
legend { float: left; margin: -8px 0 -4px; padding: 0; color: var(--color-text-tertiary); }
.field { display: grid; gap: 4px; }
label, legend { display: flex; justify-content: space-between; align-items: baseline; gap: 8px; font-size: 13px; font-weight: 600; }
.required { font-size: 11px; font-weight: 400; color: var(--color-text-tertiary); }
input, select, textarea {
  width: 100%; padding: 6px 9px; border: 1px solid var(--color-border-primary); border-radius: 6px;
  color: inherit; background: var(--color-background-primary); resize: vertical;
}
input, select { height: 32px; font: inherit; }
::placeholder { color: var(--color-text-disabled); }
[aria-invalid=true] { border-color: var(--color-text-danger); }
.error { font-size: 12px; color: var(--color-text-danger); overflow-wrap: anywhere; }
.header-row { display: grid; grid-template-columns: 1fr 1fr auto; gap: 6px; margin-bottom: 6px; }
.header-row input { font: 12px var(--font-mono); }
.header-row button { margin-right: -8px; font-size: 16px; }
.header-rows:empty::before { content: "Sent with every call, such as an API key."; font-size: 12px; color: var(--color-text-tertiary); }

#stage {
  display: flex; flex-direction: column; align-items: center; justify-content: safe center; gap: 12px; padding: 24px;
  overflow: auto; background: radial-gradient(var(--color-border-secondary) 1px, transparent 1px) 0 0 / 16px 16px
    var(--color-background-secondary);
}
#notice, .failure {
  max-width: 640px; padding: 10px 16px; border: var(--line); border-radius: 8px; white-space: pre-line;
  overflow-wrap: anywhere; color: var(--color-text-secondary); background: var(--color-background-primary);
}
[data-state=error] #notice, [data-state=error] .failure {
  color: var(--color-text-danger); border-color: var(--color-border-danger); background: var(--color-background-danger);
}
.failure { max-width: none; margin-bottom: 20px; }
.device { flex: none; width: 800px; max-width: 100%; }
[data-viewport=tablet] .device { width: 600px; }
[data-viewport=mobile] .device { width: 375px; }
.device[data-bordered=true]:not(:empty) {
  overflow: hidden; border-radius: 12px; background: var(--color-background-primary);
  box-shadow: 0 0 0 1px var(--color-border-secondary), var(--shadow-md);
}
.device:empty, .device:empty + .caption, [data-mode=inline] .exit { display: none; }
#card { display: block; width: 100%; height: var(--height, 240px); border: 0; }
[data-state=loading] #card { opacity: .5; transition: opacity .1s .3s; }
.caption { font: 11px var(--font-mono); color: var(--color-text-tertiary); }
#stage[data-mode=fullscreen] { position: fixed; inset: 0; z-index: 1; padding: 12px; }
[data-mode=fullscreen] .device { flex: 1; min-height: 0; }
[data-mode=fullscreen][data-viewport=desktop] .device { width: 100%; }
[data-mode=fullscreen] #card { height: 100%; }
.exit { margin-left: 12px; font: 13px var(--font-sans); color: var(--color-text-primary); background: var(--color-background-tertiary); }

.inspector { display: grid; grid-template: minmax(0, 1fr) / 3fr 2fr; border-top: var(--line); }
.inspector section { display: flex; flex-direction: column; }
.inspector section + section { border-left: var(--line); }
.inspector .heading { padding: 0 16px; border-bottom: var(--line); }
#log:empty::before, #result:empty::before { display: block; font-size: 12px; color: var(--color-text-tertiary); }
#log:empty::before { content: "Messages between the card and the host show here."; padding: 10px 16px; }
#result:empty::before { content: "The result of running the tool shows here."; }
#log, #result { flex: 1; overflow: auto; }
#result, .entry pre { padding: 10px 16px; }
.entry { border-bottom: 1px solid var(--color-border-tertiary); font: 12px/1.5 var(--font-mono); }
.entry pre { background: var(--color-background-secondary); color: var(--color-text-primary); }
.line { display: grid; grid-template-columns: 8ch 11ch 1fr; gap: 12px; padding: 3px 16px; }
summary.line { cursor: pointer; }
summary.line:hover { background: var(--color-background-secondary); }
.what { overflow-wrap: anywhere; }
.source { white-space: nowrap; }
time, .source, .note { color: var(--color-text-tertiary); }
[data-source=in] .source { color: var(--accent); }
[data-source=out] .source { color: var(--color-text-info); }
[data-level=error] { color: var(--color-text-danger); background: var(--color-background-danger); }
[data-level=warning] { color: var(--color-text-warning); background: var(--color-background-warning); }
[data-level] .note { color: inherit; }

@media (max-width: 860px) {
  body { height: auto; }
  .workbench, .inspector { display: flex; flex-direction: column; }
  #stage { order: -1; min-height: 200px; padding: 20px 12px; border-bottom: var(--line); }
  aside, .inspector section + section { border: 0; }
  #log, #result { flex: none; max-height: 320px; }
  .line { grid-template-columns: 11ch 1fr; }
  time { display: none; }
}
`;
