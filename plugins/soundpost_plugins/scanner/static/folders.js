import {
  api,
  button,
  field,
  form,
  formDialog,
  h,
  named,
  notice,
  panel,
  panelRow,
  panelRows,
  refresh,
  t,
} from "soundpost";
import { chooseFolder } from "./chooser.js";

const SETTINGS = "/plugins/scanner/settings";

const RETURNS = t(
  "This folder is named in the command that starts the server, so it will return at the next start unless you take it out of that command.",
);

export const readFolders = async (signal) => (await api.get("/scan/folders", {}, signal)).folders;

/** The list is read afresh, since another tab or the command line may have changed it. */
async function changeFolders(change) {
  await api.put(SETTINGS, { folders: change((await readFolders()).map(({ path }) => path)) });
}

export const addFolder = (folder) =>
  changeFolders((folders) => {
    if (folders.includes(folder)) throw new Error(t("That folder is already listed."));
    return [...folders, folder];
  });

export function foldersPanel(folders) {
  const note = folders.length
    ? t("A folder is scanned as soon as it is added.")
    : t("There is none yet. Add the folder that holds your music, and it is scanned at once.");
  return panel(
    { title: t("Music folders"), note },
    panelRows(folders.map(folderRow)),
    addingForm(),
  );
}

export function folderRow({ path, given_at_start }) {
  const remove = async () => {
    const words = [
      h(
        "p",
        t("The songs in {path} leave the library until you add it again. No file is touched.", {
          path,
        }),
      ),
      given_at_start && notice("caution", RETURNS),
    ];
    const send = () => changeFolders((folders) => folders.filter((each) => each !== path));
    if (await formDialog(t("Remove this folder?"), words, t("Remove"), send, "danger")) refresh();
  };
  return panelRow(
    h("span.path", path),
    named(t("Remove {path}", { path }), button(t("Remove"), remove)),
  );
}

function addingForm() {
  const add = ({ folder }) => addFolder(folder.trim()).then(refresh);
  const browse = button(t("Browse…"), async () => (await chooseFolder(addFolder)) && refresh());
  const input = h("input", {
    name: "folder",
    required: true,
    placeholder: "/srv/music",
    autocapitalize: "none",
    spellcheck: false,
  });
  const element = form(add, field(t("Path on the server"), input), [
    h("button.button", t("Add folder")),
    browse,
  ]);
  element.classList.add("one-line");
  return element;
}
