import { button, field, fold, fromServer, h, inWords, locale, t, textOf } from "soundpost";

export const TAG_NOTE = t("Separate several names with a semicolon. Empty a field to clear it.");
const DIFFERS = t("Differs between songs");
const CLEARED = t("It will be cleared");
const INPUTS = {
  number: { type: "number", min: 1 },
  decimal: { type: "number", step: "any" },
  position: { pattern: "\\d+( */ *\\d+)?", title: t("A number, or one such as 3/12") },
  date: { placeholder: "YYYY-MM-DD" },
};
const VALUES = { number: Number, decimal: Number, flag: () => true };

/** Inputs for some songs' fields. `edit()` gives what was changed, and `show(songs)` starts anew. */
export function tagForm(fields, songs) {
  const editors = fields.map(editor);
  const show = (current) => {
    for (const each of editors) each.show(current);
  };
  show(songs);
  const groups = [...new Set(fields.map(({ group }) => group))].map((group) => {
    const own = editors.filter((_, index) => fields[index].group === group);
    const grid = h(
      ".tag-fields",
      own.map(({ element }) => element),
    );
    if (!group) return grid;
    return Object.assign(fold(fromServer(group), grid), {
      open: own.some(({ isKnown }) => isKnown()),
    });
  });
  // Only what was changed, so that the file's other tags stay exactly as they are.
  const edit = () => Object.assign({}, ...editors.map((each) => each.edit()));
  return { element: groups, edit, show };
}

function editor(about) {
  const { name, label, type } = about;
  const control = controlFor(about);
  const clear = button(t("Clear"), () => describe("", CLEARED));
  clear.ariaLabel = t("Clear {name} in all songs", { name: label.toLocaleLowerCase(locale) });
  const element = h(".tag-field", field(label, control));
  let [stored, isMixed, isCleared] = ["", false, false];

  function describe(value, hint) {
    isCleared = hint === CLEARED;
    if (hint === DIFFERS) element.append(clear);
    else clear.remove();
    control.value = value;
    if (control.options)
      control.options[0].text = hint ?? (type === "flag" ? t("No") : t("Not set"));
    else control.placeholder = hint ?? INPUTS[type]?.placeholder ?? "";
  }

  function show(songs) {
    const values = new Set(songs.map((song) => textOf(song, about)));
    isMixed = values.size > 1;
    stored = isMixed ? "" : [...values][0];
    describe(stored, isMixed ? DIFFERS : undefined);
  }

  function edit() {
    const value = control.value.trim();
    if (value === stored && !isCleared) return {};
    return { [name]: value ? (VALUES[type] ?? String)(value) : null };
  }

  return { element, show, edit, isKnown: () => isMixed || stored !== "" };
}

function controlFor({ name, type, choices, lines }) {
  if (lines) return h("textarea", { name, rows: 3, maxLength: 1000 });
  if (!choices && type !== "flag") {
    return h("input", { name, maxLength: 1000, required: name === "title", ...INPUTS[type] });
  }
  const options = choices?.map((each) => new Option(inWords(each), each));
  return h("select", { name }, new Option("", ""), options ?? new Option(t("Yes"), "true"));
}
