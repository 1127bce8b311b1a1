// An editor is `{ control, write(value), read() }`. `read` throws if the text makes no sense.

import { h } from "../core/dom.js";
import { fromServer, t } from "../core/language.js";
import { checkbox } from "../ui/checkbox.js";

const VERBATIM = { autocapitalize: "none", autocomplete: "off", spellcheck: false };

export function editorFor(setting, value) {
  if (setting.choices?.length) return choiceEditor(setting.choices);
  if (setting.type === "boolean") return booleanEditor();
  if (setting.type === "integer") return numberEditor(1);
  if (setting.type === "number") return numberEditor("any");
  if (setting.type === "string") return textEditor(value);
  const isLine = (entry) => typeof entry === "string" && entry.trim() && !entry.includes("\n");
  return setting.type === "array" && value.every(isLine) ? linesEditor() : jsonEditor();
}

function editor(control, toText, fromText, hint) {
  const write = (value) => {
    control.value = toText(value);
  };
  return { control, hint, write, read: () => fromText(control.value) };
}

function choiceEditor(choices) {
  const options = choices.map((choice, value) =>
    h("option", { value }, fromServer(String(choice))),
  );
  return editor(
    h("select", options),
    (value) => choices.indexOf(value),
    (index) => choices[index],
  );
}

function booleanEditor() {
  const control = checkbox();
  const write = (value) => {
    control.checked = value;
  };
  return { control, write, read: () => control.checked };
}

const numberEditor = (step) =>
  editor(h("input", { type: "number", step, required: true }), String, Number);

// An input would drop the line breaks, and so change a value that nobody touched.
const textEditor = (value) =>
  editor(h(value.includes("\n") ? "textarea" : "input", VERBATIM), String, String);

function linesEditor() {
  // Lines are not trimmed: the spaces in a separator such as " / " count.
  const lines = (text) => text.split("\n").filter((line) => line.trim());
  const control = h("textarea", { rows: 2, ...VERBATIM });
  return editor(control, (value) => value.join("\n"), lines, t("One on each line."));
}

function jsonEditor() {
  const control = h("textarea.path", { rows: 2, ...VERBATIM });
  return editor(control, (value) => JSON.stringify(value, null, 2), parseJson, t("In JSON."));
}

export function parseJson(text) {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new Error(t("this is not valid JSON ({reason})", { reason: error.message }));
  }
}
