import {
  actionButton,
  api,
  checkbox,
  checkField,
  fill,
  formDialog,
  fromServer,
  h,
  newsLine,
  notice,
  panel,
  songCount,
  t,
} from "soundpost";

const NOTE = t("A song whose file is gone or excluded is hidden, and returns when its file does.");
const CONSEQUENCE = t(
  "Forgotten songs lose their edits, play counts and places in playlists for good. No file is touched.",
);
const MOST_LISTED = 1000;

export function cleaningPanel() {
  const news = newsLine();
  async function clean() {
    const missing = await api.get("/songs/missing", { limit: MOST_LISTED });
    if (!missing.total && !missing.offline_folders.length) {
      return notice("good", t("No song is missing."));
    }
    const cleaned = await confirmation(missing);
    return cleaned && notice("good", summary(cleaned));
  }
  const failure = (error) => notice("bad", error.message);
  const start = actionButton(t("Forget them…"), async () =>
    fill(news, await clean().catch(failure)),
  );
  return panel({ title: t("Missing songs"), note: NOTE, beside: start }, news);
}

function confirmation({ total, deleted_songs: deleted, songs, offline_folders: offline }) {
  const boxes = offline.map(() => checkbox());
  function send() {
    const givenUp = offline.filter((_, index) => boxes[index].checked);
    const paths = givenUp.map(({ path }) => path);
    return api.post("/songs/clean", { gone_for_good: paths, expected: total + songsIn(givenUp) });
  }
  const cut = total > songs.length && [
    " ",
    t("The first {count} files are listed.", { count: songs.length }),
  ];
  const entries = songs.map(({ file_path: path, reason, song_stays: stays }) =>
    h(
      "li",
      h(".path", path),
      reason === "excluded" && h(".muted", t("Excluded from scans")),
      stays && h(".muted", t("The song stays, since it has another copy")),
    ),
  );
  const content = [
    h("p", h("strong", t("{amount} will be forgotten.", { amount: amount(total, deleted) })), cut),
    total > 0 && h("ul.problems", { tabIndex: 0, "aria-label": t("Missing songs") }, entries),
    offline.map(({ path, reason, song_count: kept }, index) =>
      notice(
        "caution",
        h(
          "p",
          t(
            "{path} {reason}. It keeps its {count} song.|{path} {reason}. It keeps its {count} songs.",
            { path: h("span.path", path), reason: fromServer(reason), count: kept },
          ),
        ),
        checkField(t("They are gone for good, so forget them too"), boxes[index]),
      ),
    ),
    h("p", CONSEQUENCE),
  ];
  return formDialog(
    t("Forget missing songs?"),
    h(".manage.form", content),
    t("Forget"),
    send,
    "danger",
  );
}

const songsIn = (folders) => folders.reduce((sum, folder) => sum + folder.song_count, 0);

function amount(files, songs) {
  if (files <= songs) return songCount(songs);
  return t("{songs} and {count} further missing file|{songs} and {count} further missing files", {
    songs: songCount(songs),
    count: files - songs,
  });
}

function summary(cleaned) {
  const { total, deleted_songs, file_not_found: gone, in_excluded_dir: excluded } = cleaned;
  const kept = songsIn(cleaned.offline_folders);
  const forgotten = amount(total, deleted_songs);
  return [
    t("Forgot {amount}: {gone} gone and {excluded} excluded.", {
      amount: forgotten,
      gone,
      excluded,
    }),
    kept > 0 && [
      " ",
      t("Kept {count} song that may be offline.|Kept {count} songs that may be offline.", {
        count: kept,
      }),
    ],
  ];
}
