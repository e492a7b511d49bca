// The area that shows the card. Its `data-state` is public: users' tests wait for it.
import { button, h } from "./elements.ts";
import { currentViewport } from "./link.ts";
import type { Data, Widget } from "./types.ts";

export type State = "loading" | "waiting" | "ready" | "error";
export type Mode = "inline" | "fullscreen";

export interface Stage extends Widget {
  state(): State;
  setState(state: State, message?: string): void;
  /** Shows that a call is running, and a button that cancels it. */
  showRunning(text: string, cancel: () => void): void;
  /** Shows an error of the card's script, until the card is replaced. */
  showCardError(text: string): void;
  mode(): Mode;
  setMode(mode: Mode): void;
  /** Takes the width of the viewport in the query. */
  fitViewport(): void;
  dimensions(): Data;
  show(frame: HTMLIFrameElement, bordered: boolean): void;
  clear(): void;
}

export function createStage(onChange: () => void): Stage {
  const notice = h("p", { id: "notice", role: "status" });
  const device = h("div", { class: "device" });
  const size = h("span", { class: "size" });
  const exit = button("Exit full screen", { class: "exit" }, () => stage.setMode("inline"));
  const cardError = h("p", { id: "card-error", role: "alert" });
  let cancel = (): void => {};
  const stop = button("Cancel", { id: "cancel", class: "quiet" }, () => cancel());
  const element = h(
    "div",
    { id: "stage" },
    notice,
    stop,
    cardError,
    device,
    h("div", { class: "caption" }, size, exit),
  );
  const { dataset } = element;

  const stage: Stage = {
    element,
    state: () => dataset.state as State,
    setState(state, message = "") {
      dataset.state = state;
      notice.textContent = message;
      stop.hidden = true;
    },
    showRunning(text, onCancel) {
      stage.setState("loading", text);
      cancel = onCancel;
      stop.hidden = false;
    },
    showCardError: (text) => void (cardError.textContent = text),
    mode: () => dataset.mode as Mode,
    setMode(mode) {
      dataset.mode = mode;
      onChange();
    },
    fitViewport: () => void (dataset.viewport = currentViewport()),
    dimensions: () => ({
      width: device.clientWidth,
      ...dataset.mode === "fullscreen" && { height: device.clientHeight },
    }),
    show(frame, bordered) {
      // The next card starts at this one's height, so that a reload does not jump.
      if (device.clientHeight > 0) frame.style.setProperty("--height", `${device.clientHeight}px`);
      dataset.mode = "inline";
      cardError.textContent = "";
      device.dataset.bordered = String(bordered);
      device.replaceChildren(frame);
    },
    clear() {
      dataset.mode = "inline";
      cardError.textContent = "";
      device.replaceChildren();
    },
  };

  new ResizeObserver(() => {
    size.textContent = `${device.clientWidth} × ${device.clientHeight}`;
    onChange();
  }).observe(device);
  stage.clear();
  stage.fitViewport();
  stage.setState("loading");
  return stage;
}
