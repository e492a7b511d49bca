const TEXT_SIZES = { xs: [12, 16], sm: [14, 20], md: [16, 24], lg: [18, 28] };
const HEADING_SIZES = {
  xs: [12, 16],
  sm: [14, 20],
  md: [16, 24],
  lg: [20, 28],
  xl: [24, 32],
  "2xl": [28, 36],
  "3xl": [36, 44],
};

/** For each role, the light and dark colours of its background, text and border. */
const COLOURS = {
  primary: ["#ffffff, #1b1b1f", "#1c1c22, #f1f1f4", "#d2d2da, #404049"],
  secondary: ["#f6f6f8, #141417", "#585865, #adadb9", "#e5e5ea, #2e2e35"],
  tertiary: ["#ececf0, #2b2b32", "#6f6f7c, #92929f", "#efeff3, #26262c"],
  inverse: ["#1c1c22, #f1f1f4", "#ffffff, #1b1b1f", "#404049, #d2d2da"],
  ghost: ["#ffffff00, #1b1b1f00", "#6f6f7c, #92929f", "#ffffff00, #1b1b1f00"],
  info: ["#ebf1fe, #1a2742", "#2154c4, #94b6ff", "#b9cdf8, #33508c"],
  danger: ["#fdeeee, #3a1c1e", "#b82828, #ff9c9c", "#f2bcbc, #7a3236"],
  success: ["#e7f6ed, #152e21", "#14703e, #7adba3", "#a9dcbd, #286141"],
  warning: ["#fdf3dd, #352a12", "#855500, #f2c56b", "#edd293, #6d5520"],
  disabled: ["#ececf0, #2b2b32", "#a3a3ae, #666671", "#e5e5ea, #2e2e35"],
};

/** The standard style variables of MCP Apps. Cards get them in their host context, and the page is styled with them. */
export const VARIABLES: Readonly<Record<string, string>> = Object.fromEntries([
  ...Object.entries(COLOURS).flatMap(([role, [background, text, border]]) => [
    [`--color-background-${role}`, `light-dark(${background})`],
    [`--color-text-${role}`, `light-dark(${text})`],
    [`--color-border-${role}`, `light-dark(${border})`],
    ...["tertiary", "ghost", "disabled"].includes(role) ? [] : [[`--color-ring-${role}`, `light-dark(${text})`]],
  ]),
  ...Object.entries({ text: TEXT_SIZES, heading: HEADING_SIZES }).flatMap(([kind, sizes]) =>
    Object.entries(sizes).flatMap(([name, [size, lineHeight]]) => [
      [`--font-${kind}-${name}-size`, `${size}px`],
      [`--font-${kind}-${name}-line-height`, `${lineHeight}px`],
    ])
  ),
  ...Object.entries({
    "--font-sans": `-apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, Helvetica, Arial, sans-serif`,
    "--font-mono": `ui-monospace, Menlo, Consolas, "DejaVu Sans Mono", monospace`,
    "--font-weight-normal": "400",
    "--font-weight-medium": "500",
    "--font-weight-semibold": "600",
    "--font-weight-bold": "700",
    "--border-radius-xs": "4px",
    "--border-radius-sm": "6px",
    "--border-radius-md": "8px",
    "--border-radius-lg": "12px",
    "--border-radius-xl": "16px",
    "--border-radius-full": "9999px",
    "--border-width-regular": "1px",
    "--shadow-hairline": "0 1px 2px #0000000d",
    "--shadow-sm": "0 1px 3px #0000001f",
    "--shadow-md": "0 4px 16px #00000012",
    "--shadow-lg": "0 12px 32px #0000001f",
  }),
]);
