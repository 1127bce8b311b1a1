import { api, refresh, t, toast } from "soundpost";

const SETTINGS = "/plugins/books/settings";
const bare = (path) => path.replace(/(?<=.)[\\/]+$/, "");
const read = async () => (await api.get(SETTINGS)).settings.folders;

export async function bookFolderItems({ path }) {
  const folders = await read().catch(() => null); // as when the admin plugin is off
  if (!folders) return [];
  const isIt = (each) => bare(each) === bare(path);
  const isMarked = folders.some(isIt);
  const toggle = async () => {
    const others = (await read()).filter((each) => !isIt(each));
    await api.put(SETTINGS, { folders: isMarked ? others : [...others, bare(path)] });
    toast(isMarked ? t("This folder holds music again") : t("This folder is now under Books"));
    refresh();
  };
  return [[isMarked ? t("Unmark as books") : t("Mark as books"), toggle]];
}
