import {
  api,
  checkbox,
  checkField,
  downloadExport,
  field,
  figures,
  fill,
  fold,
  form,
  h,
  heading,
  inList,
  inWords,
  newsLine,
  notice,
  panel,
  reloadMarks,
  t,
  verdict,
} from "soundpost";

const NOTE = t("Everyone's account, playlists and listening, in one file. It holds no music.");
const MOST_LISTED = 1000;

export default function backupView() {
  return [heading(t("Backup"), NOTE), exportPanel(), restorePanel(), databasePanel()];
}

function exportPanel() {
  const secrets = checkbox();
  const news = newsLine();
  async function download() {
    const masked = await downloadExport("/playlists/export", secrets.checked);
    fill(news, masked && notice("caution", masked, " ", t("Tick the box to include those.")));
  }
  const help = t("They are not encrypted, so keep the file private.");
  const choice = checkField(t("Include passwords and keys"), secrets, help);
  const action = h("button.button.primary", t("Download a backup"));
  return panel({ title: t("Back up") }, form(download, choice, action), news);
}

function restorePanel() {
  const news = newsLine();
  async function restore({ file }) {
    const body = new FormData();
    body.set("file", file);
    fill(news);
    fill(news, report(await api.post("/playlists/import", body)));
    await reloadMarks();
  }
  const input = h("input", { type: "file", name: "file", accept: ".json", required: true });
  const note = t(
    "A backup is merged into what is here. Scan first, so that its local songs are found.",
  );
  const restoring = form(restore, field(t("Backup file"), input), h("button.button", t("Restore")));
  return panel({ title: t("Restore"), note }, restoring, news);
}

function databasePanel() {
  const note = t("A move would miss what is written meanwhile, so stop the server and run this:");
  const command = h("code", "soundpost database copy postgresql://USER@HOST/NAME");
  const then = t("Then start the server with that address as --database.");
  return panel(
    { title: t("Move the database to PostgreSQL"), note },
    h("p", command),
    h("p", then),
  );
}

function report({ unmatched, ignored, songs_skipped = 0, ...counts }) {
  counts.songs_already_in_their_playlists = songs_skipped - (counts.songs_of_wrong_type ?? 0);
  const done = Object.entries(counts).filter(([, number]) => number);
  const songs = unmatched.slice(0, MOST_LISTED).map((song) => h("li", song));
  const notFound = verdict(
    "caution",
    t("{count} song not found in the library|{count} songs not found in the library", {
      count: unmatched.length,
    }),
  );
  const leftOut = t("Left out, as no running plugin takes it: {names}.", {
    names: inList(ignored),
  });
  return [
    notice("good", done.length ? t("Restored.") : t("The backup held nothing to add.")),
    done.length > 0 && figures(Object.fromEntries(done.map(([name, n]) => [inWords(name), n]))),
    ignored.length > 0 && notice("caution", leftOut),
    songs.length > 0 && fold(notFound, h("ul.problems", { tabIndex: 0 }, songs)),
  ];
}
