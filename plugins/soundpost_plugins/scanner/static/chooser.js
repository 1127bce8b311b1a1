import { api, field, fill, formDialog, h, icon, t } from "soundpost";

/** Walk the server's folders, or type a path. Resolves to whether `use(path)` was done. */
export async function chooseFolder(use) {
  const input = h("input.path", {
    name: "path",
    required: true,
    autocapitalize: "none",
    spellcheck: false,
  });
  const [list, note] = [h(".choices.scanner-places"), h("p.muted", { role: "status" })];
  const look = (path) => api.get("/scan/places", { path });
  const entry = (label, path) =>
    h(
      "button",
      { type: "button", onclick: () => open(path) },
      icon("folder"),
      h("span.clip", label),
    );

  function show({ path, parent, folders, total }) {
    const hadFocus = list.contains(document.activeElement);
    input.value = path;
    const inside = folders.map((each) => entry(each.name, each.path));
    fill(list, parent && entry(t("Up one folder"), parent), inside).scrollTop = 0;
    fill(note, total > folders.length && t("Not all are listed. Type the path of any other."));
    if (hadFocus) list.firstChild?.focus();
  }

  const open = (path) => look(path).then(show, (error) => fill(note, error.message));

  // A path that is typed shows its folders, so that one can go on from there.
  input.addEventListener("change", async () => {
    const typed = input.value;
    const place = await look(typed.trim()).catch(() => null); // choosing it says what is wrong
    if (place && input.value === typed) show(place);
  });

  await open("");
  const help = t("Open the folder that holds your music. All the folders inside it are read too.");
  const fields = [field(t("Folder on the server"), input, help), list, note];
  const submit = async ({ path }) => use((await look(path.trim())).path);
  return formDialog(t("Choose a music folder"), fields, t("Use this folder"), submit);
}
