import {
  api,
  audioOf,
  button,
  clock,
  fill,
  formDialog,
  fromServer,
  h,
  inList,
  mediaUrl,
  named,
  notice,
  panel,
  size,
  t,
  toast,
  verdict,
} from "soundpost";

/** One recording's songs, best first. It goes when one is left, so the last is never offered. */
export function groupPanel(duplicates, onChanged) {
  let songs = duplicates;
  const cards = h(".copies");
  const beside = named(
    t("Merge the copies of {title}", { title: songs[0].title }),
    button(t("Merge…"), mergeAll),
  );
  const element = panel({ title: songs[0].title, note: songs[0].artist, beside }, cards);
  const show = () =>
    fill(
      cards,
      songs.map((song) => card(song, songs[0], () => remove(song))),
    );

  function leave(rest) {
    songs = rest;
    if (songs.length > 1) show();
    else element.remove();
    onChanged(songs.length === 1);
  }

  async function mergeAll() {
    const [kept, ...others] = songs;
    const send = () => api.post("/songs/merge", { keep: kept.id, ids: others.map(({ id }) => id) });
    const words = [
      h("p", t("They become one song, with the names and the album of this file:")),
      h("p.path.quoted", kept.file_path),
      h(
        "p",
        t(
          "It gets the playlist places, star, rating, plays and bookmark of them all. No file is deleted.",
        ),
      ),
    ];
    if (
      !(await formDialog(
        t("Merge {count} song?|Merge {count} songs?", { count: songs.length }),
        words,
        t("Merge"),
        send,
      ))
    )
      return;
    toast(t("Merged into {title}", { title: kept.title }));
    leave([kept]);
  }

  async function remove(song) {
    const [heir, ...rest] = songs.filter((each) => each !== song);
    // The card shows one file, and a song that was merged before has more.
    const { copies } = await api.get(`/songs/${song.id}/copies`);
    const paths = copies
      .filter((copy) => copy.file_path && !copy.missing)
      .map((copy) => copy.file_path);
    const [title, action] =
      paths.length > 1
        ? [t("Delete these {count} files?", { count: paths.length }), t("Delete the files")]
        : [t("Delete this file?"), t("Delete the file")];
    const send = () =>
      api.post("/songs/merge", { keep: heir.id, ids: [song.id], delete_files: true });
    const warning = [
      paths.map((path) => h("p.path.quoted", path)),
      h("p", t("Deleting from the disk cannot be undone.")),
      h(
        "p",
        t(
          "The playlist places, star, rating, plays and bookmark go to the copy that stays, {path}",
          { path: h("span.path", heir.file_path) },
        ),
      ),
      heir.damaged &&
        !song.damaged &&
        notice("bad", t("This is the only whole copy, so it cannot give way to a damaged one.")),
    ];
    const merged = await formDialog(title, warning, action, send, "danger");
    if (!merged) return;
    toast(t("Deleted {path}", { path: inList(paths) }));
    const { starred_at, rating, play_count } = merged;
    const playlists = new Map([...heir.playlists, ...song.playlists].map((p) => [p.id, p]));
    leave([
      { ...heir, starred_at, rating, play_count, playlists: [...playlists.values()] },
      ...rest,
    ]);
  }

  show();
  return element;
}

function standing(song, best) {
  if (song.damaged) return verdict("bad", t("Damaged"));
  if (song.damaged !== false) return verdict("caution", t("Could not be checked"));
  return song === best && verdict("good", t("Best quality"));
}

function card(song, best, remove) {
  const details = {
    [t("Title")]: song.title,
    [t("Artist")]: song.artist,
    [t("Album")]: song.album,
    [t("Length")]: clock(song.duration),
    [t("Size")]: size(song.file_size),
    [t("File")]: song.file_path,
    [t("Playlists")]: inList(song.playlists.map(({ name }) => name)),
    [t("Starred")]: song.starred_at && t("Yes"),
    [t("Rating")]: song.rating && t("{rating} of 5", { rating: song.rating }),
    [t("Plays")]: song.play_count,
  };
  const pairs = Object.entries(details).map(([name, text]) => [
    h("dt", name),
    h("dd", text || "–"),
  ]);
  return h(
    "article.copy",
    h("header", h("strong", audioOf(song)), standing(song, best)),
    song.damage && h("p", fromServer(song.damage)),
    h("dl.details", pairs),
    preview(song),
    h(
      ".actions",
      named(
        t("Edit {name}", { name: song.file_path }),
        h("a.button", { href: `#/manage/song/${song.id}` }, t("Edit")),
      ),
      named(t("Delete {name}", { name: song.file_path }), button(t("Delete…"), remove)),
    ),
  );
}

function preview(song) {
  const address = (query) => mediaUrl(`/api/v1/songs/${song.id}/play`, query);
  const audio = h("audio", { controls: true, preload: "none", src: address() });
  const transcode = () => {
    audio.src = address({ format: "mp3", quality: 320 });
    return audio.play();
  };
  audio.addEventListener("error", transcode, { once: true });
  return named(t("Listen to {title}", { title: song.file_path }), audio);
}
