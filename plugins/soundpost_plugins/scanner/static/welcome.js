// The first two steps of the first start.
import {
  albumTile,
  api,
  BUSY,
  button,
  fill,
  fromServer,
  go,
  h,
  hasRoute,
  newsLine,
  notice,
  panel,
  panelRows,
  poll,
  progressBar,
  QUIET,
  redrawing,
  refresh,
  setProgress,
  t,
} from "soundpost";
import { chooseFolder } from "./chooser.js";
import { addFolder, folderRow, readFolders } from "./folders.js";
import { scanProblems } from "./problems.js";
import { UNDER_WAY } from "./scan.js";

export default async function firstSteps({ signal }) {
  const folders = await readFolders(signal);
  return [folderStep(folders), await arrivalStep(folders, signal)];
}

function folderStep(folders) {
  async function choose() {
    if (!(await chooseFolder(addFolder))) return;
    go("#/welcome"); // which, unlike the home page, stays when the songs have come
    refresh();
  }
  const add = folders.length
    ? button(t("Add another folder"), choose)
    : button(t("Choose a folder"), choose, { kind: "primary", symbol: "folder" });
  const sources =
    hasRoute("/sources") && h("a.button", { href: "#/sources" }, t("My music is elsewhere"));
  const note = t("It is the folder on the server that holds your music. Scanning changes no file.");
  return panel(
    { title: t("Choose your music"), note },
    folders.length > 0 && panelRows(folders.map(folderRow)),
    h(".actions", add, !folders.length && sources),
  );
}

async function arrivalStep(folders, signal) {
  const title = t("Watch the songs arrive");
  if (!folders.length)
    return panel({ title, note: t("They show here once you have chosen a folder.") });
  const [state, trouble, bar] = [
    h("span", { role: "status" }),
    newsLine(),
    progressBar(t("Scan progress")),
  ];
  const [shelf, problems] = [h(".shelf"), scanProblems()];
  const listen = h(".actions", h("a.button.primary", { href: "#/songs" }, t("Start listening")));
  const showState = redrawing(state, (words) => words);
  const showTrouble = redrawing(trouble, (message) => message && notice("bad", message));
  const fail = (error) => showTrouble(error.message);
  let songsShown = 0;

  async function showAlbums() {
    const { albums } = await api.get("/albums", { sort: "added_at", limit: 6 }, signal);
    fill(shelf, albums.map(albumTile)).hidden = !albums.length;
  }

  function show(scan) {
    // A new folder's scan starts a moment after it is saved.
    const isBusy = scan.status in UNDER_WAY || scan.status === "idle";
    const songs = scan.local_song_count;
    showState(standing(isBusy, songs));
    showTrouble(fromServer(scan.error));
    setProgress(bar, scan.scanned_files, scan.scanned_files && scan.total_files);
    [bar.hidden, listen.hidden] = [!isBusy, !songs];
    problems.show(scan);
    if (songs !== songsShown) showAlbums().catch(fail);
    songsShown = songs;
    return isBusy || !songs ? BUSY : QUIET;
  }

  shelf.hidden = true;
  show(await api.get("/scan/progress", {}, signal));
  poll("/scan/progress", { signal, show, fail, firstAfter: BUSY });
  return panel({ title, note: state }, bar, trouble, shelf, problems.elements, listen);
}

function standing(isBusy, songs) {
  if (isBusy)
    return songs
      ? t(
          "Found {count} song so far. You can listen already.|Found {count} songs so far. You can listen already.",
          { count: songs },
        )
      : t("Looking for music…");
  return songs
    ? t("Your library has {count} song.|Your library has {count} songs.", { count: songs })
    : t("No music was found. Try another folder.");
}
