import { h } from "../core/dom.js";
import { t } from "../core/language.js";
import { button, iconButton } from "./controls.js";

const MOST = 3;
export const toasts = h(".toasts", { "aria-live": "polite" });

/** Say something in passing. `action` is `[label, function]`. */
export function toast(message, { action, isError = false } = {}) {
  const act = () => {
    note.remove();
    return action[1]();
  };
  const note = h(
    isError ? ".toast.error" : ".toast",
    h("span", message),
    action && button(action[0], act),
    iconButton("close", t("Dismiss"), () => note.remove()),
  );
  for (const old of [...toasts.children]) if (old.textContent === note.textContent) old.remove();
  toasts.append(note);
  if (toasts.children.length > MOST) toasts.firstChild.remove();
  const expire = () =>
    note.matches(":hover, :focus-within") ? setTimeout(expire, 1000) : note.remove();
  setTimeout(expire, isError || action ? 10_000 : 3500);
}

export function toastError(error) {
  if (error?.name !== "AbortError") toast(error?.message ?? String(error), { isError: true });
}
