// A row is `{ element, change() }`, where `change` gives undefined if nothing was edited.

import { h } from "../core/dom.js";
import { fromServer, t } from "../core/language.js";
import { named } from "../ui/action.js";
import { checkbox, checkField } from "../ui/checkbox.js";
import { inWords } from "../ui/panel.js";
import { editorFor, parseJson } from "./editors.js";

const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
let serial = 0;

export function settingRow(section, setting, value) {
  if (setting.cli_only) return readOnlyRow(section, setting, value);
  return setting.secret ? secretRow(setting, value) : editableRow(setting, value);
}

function layout(setting, control, hint, extra) {
  control.id = `setting-${++serial}`;
  const help = h("small.muted", { id: `${control.id}-help` }, fromServer(setting.help), " ", hint);
  control.setAttribute("aria-describedby", help.id);
  const label = h("label", { htmlFor: control.id }, inWords(setting.name));
  const element = h(".setting", h(".wording", label, help), h(".control", control, extra));
  element.addEventListener("input", () => unmark(element));
  return element;
}

/** Show at a row's field what is wrong with it. */
export function markWrong({ element }, message) {
  const control = element.querySelector("input, select, textarea");
  unmark(element);
  control.ariaInvalid = "true";
  control.after(h("small.problem", message));
  control.focus();
}

export function unmark(element) {
  element.querySelector("[aria-invalid]")?.removeAttribute("aria-invalid");
  element.querySelector(".problem")?.remove();
}

function editableRow(setting, value) {
  const { control, hint, read, write } = editorFor(setting, value);
  const onclick = () => {
    write(setting.default);
    offerReset();
    control.focus();
  };
  const reset = h("button.text-button", { type: "button", onclick }, t("Use the default"));
  function offerReset() {
    try {
      reset.hidden = setting.default === undefined || same(read(), setting.default);
    } catch {
      reset.hidden = false;
    }
  }
  write(value);
  offerReset();
  control.addEventListener("input", offerReset);
  named(t("Use the default for {name}", { name: inWords(setting.name) }), reset);
  const change = () => (same(read(), value) ? undefined : read());
  return { element: layout(setting, control, hint, reset), change };
}

/** The field starts empty: a mask in it could be typed onto, and saved. */
function secretRow(setting, value) {
  const isText = setting.type === "string";
  const isSet = Boolean(value) && !same(value, []) && !same(value, {});
  const placeholder = isSet ? t("Saved. Type to replace it") : t("Not set");
  const control = h("input", { type: "password", autocomplete: "new-password", placeholder });
  const clear = checkbox({ onchange: () => control.toggleAttribute("disabled", clear.checked) });
  function change() {
    if (clear.checked) return isText ? "" : setting.default;
    if (control.value) return isText ? control.value : parseJson(control.value);
  }
  const removal =
    isSet &&
    checkField(t("Remove it"), named(t("Remove {name}", { name: inWords(setting.name) }), clear));
  return { element: layout(setting, control, !isText && t("In JSON."), removal), change };
}

function readOnlyRow(section, setting, value) {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  const control = h("input", { readOnly: true, value: text, placeholder: t("Not set") });
  const command = h("code", `soundpost config set ${section}.${setting.name} …`);
  const way = h("small.muted", t("Only from the command line: {command}", { command }));
  return { element: layout(setting, control, null, way), change: () => undefined };
}
