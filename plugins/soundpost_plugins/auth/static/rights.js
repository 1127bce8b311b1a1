import { checkbox, checkField, field, h, locale, t } from "soundpost";

export const ROLES = { guest: t("Guest"), member: t("Member"), administrator: t("Administrator") };
const MEANINGS = {
  guest: t("Only listens."),
  member: t("Listens, and keeps playlists."),
  administrator: t("Runs the server, and sees everything."),
};
const PERMISSIONS = { add_remote_songs: t("May add remote songs"), share: t("May share") };
const NOT_EXPLICIT = JSON.stringify({
  not: { field: "explicit", operator: "is", value: "explicit" },
});
const NEW = { role: "member", permissions: [], limits: {} };

export function summary({ role, permissions, limits: { folders, sources, filter } }) {
  const inFolders = (count) =>
    count ? t("{count} folder|{count} folders", { count }) : t("no folders");
  const inSources = (count) =>
    count ? t("{count} source|{count} sources", { count }) : t("no sources");
  const filtered = JSON.stringify(filter) === NOT_EXPLICIT ? t("nothing explicit") : t("a filter");
  return [
    ROLES[role],
    ...permissions.map((each) => PERMISSIONS[each].toLocaleLowerCase(locale)),
    folders && inFolders(folders.length),
    sources && inSources(sources.length),
    filter && filtered,
  ]
    .filter(Boolean)
    .join(" · ");
}

/** The fields for a role, its permissions and its limits. `read()` gives what the routes take. */
export function rightsFields(choices, { role, permissions, limits } = NEW) {
  const options = Object.entries(ROLES).map(([value, name]) => h("option", { value }, name));
  const chosen = h("select", { value: role, onchange: show, "aria-label": t("Role") }, options);
  const meaning = h("span");
  const allowed = ticks(Object.keys(PERMISSIONS), permissions, (each) => PERMISSIONS[each]);
  const folders = folderFields(choices.folders, limits.folders);
  const sources = someOf(t("Every source"), choices.sources, limits.sources, (name) =>
    name === "url" ? t("Songs and radios added by address") : name,
  );
  const filter = filterFields(limits.filter);
  const sees = h("fieldset.ticks", h("legend", t("Sees")), folders.element, sources.element);
  sees.append(filter.element);

  function show() {
    meaning.textContent = MEANINGS[chosen.value];
    allowed.element.hidden = chosen.value !== "member";
    sees.hidden = chosen.value === "administrator";
  }

  show();
  return {
    fields: [field(t("Role"), chosen, meaning), allowed.element, sees],
    read: () => ({
      role: chosen.value,
      permissions: allowed.element.hidden ? [] : allowed.read(),
      limits: sees.hidden
        ? {}
        : { folders: folders.read(), sources: sources.read(), filter: filter.read() },
    }),
  };
}

function ticks(values, ticked, nameOf) {
  const boxes = values.map((value) => checkbox({ value, checked: ticked.includes(value) }));
  const labelled = boxes.map((box) => checkField(nameOf(box.value), box));
  return {
    element: h(".ticks", labelled),
    read: () => boxes.filter((box) => box.checked).map((box) => box.value),
  };
}

function someOf(label, known, ticked, nameOf, further) {
  const some = ticks([...new Set([...known, ...(ticked ?? [])])], ticked ?? [], nameOf);
  if (further) some.element.append(further);
  const show = () => Object.assign(some.element, { hidden: every.checked });
  const every = checkbox({ checked: !ticked, onchange: show });
  return {
    element: h(".ticks", checkField(label, every), show()),
    read: () => (every.checked ? null : some.read()),
  };
}

function folderFields(known, ticked) {
  const placeholder = `${known[0] ?? ""}/…`;
  const typed = h("textarea.path", { placeholder, rows: 2, spellcheck: false });
  const inside = field(t("Folders inside those"), typed, t("One whole path on each line."));
  const some = someOf(t("Every music folder"), known, ticked, (path) => path, inside);
  const paths = () => typed.value.split("\n").map((line) => line.trim());
  return {
    element: some.element,
    read: () => some.read()?.concat(paths().filter(Boolean)) ?? null,
  };
}

function filterFields(filter) {
  const written = filter ? JSON.stringify(filter) : "";
  const kind = { "": "", [NOT_EXPLICIT]: "clean" }[written] ?? "own";
  const names = { "": t("None"), clean: t("Nothing explicit"), own: t("Written by hand") };
  const options = Object.entries(names).map(([value, name]) => h("option", { value }, name));
  const placeholder = '{"field": "genre", "operator": "is", "value": "Folk"}';
  const text = h("textarea.path", { value: written, placeholder, "aria-label": t("Criterion") });
  const show = () => Object.assign(text, { hidden: chosen.value !== "own" });
  const chosen = h("select", { value: kind, onchange: show, "aria-label": t("Filter") }, options);

  function read() {
    try {
      return JSON.parse({ "": "null", clean: NOT_EXPLICIT }[chosen.value] ?? text.value);
    } catch (error) {
      throw new Error(t("The filter must be JSON: {reason}", { reason: error.message }));
    }
  }

  return { element: h(".ticks", field(t("Filter"), chosen), show()), read };
}
