import { h } from "../core/dom.js";
import { t } from "../core/language.js";
import { navigated } from "../core/router.js";
import { button, form, iconButton } from "./controls.js";

/** Show `build(close)` in a modal dialog. Resolves to what `close` is given. */
export function openDialog(title, build) {
  return new Promise((resolve) => {
    const open = new AbortController();
    let result;
    const close = (value) => {
      result = value;
      dialog.close();
    };
    const onclose = () => {
      open.abort();
      dialog.remove();
      resolve(result);
    };
    const top = h(
      "header",
      h("h2", title),
      iconButton("close", t("Close"), () => close()),
    );
    const dialog = h("dialog.dialog", { "aria-label": title, onclose }, top, build(close));
    navigated.listen((_place, how) => how?.isRefresh || close(), open.signal);
    document.body.append(dialog);
    dialog.showModal();
    dialog.querySelector(".choices button, input, textarea, select")?.focus();
  });
}

/** Ask for some fields. Resolves to what `submit(values)` gives, or undefined if called off. */
export function formDialog(title, fields, action, submit, kind = "primary") {
  return openDialog(title, (close) =>
    form(async (values) => close((await submit(values)) ?? true), fields, [
      button(t("Cancel"), () => close()),
      h(`button.button.${kind}`, action),
    ]),
  );
}

export async function confirmDialog(title, consequence, action) {
  return Boolean(await formDialog(title, h("p", consequence), action, () => true, "danger"));
}
