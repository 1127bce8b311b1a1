import {
  actionButton,
  api,
  clock,
  confirmDialog,
  emptyState,
  facts,
  fromServer,
  go,
  h,
  heading,
  link,
  may,
  menuButton,
  panel,
  panelRow,
  panelRows,
  refresh,
  resumeSong,
  songCount,
  t,
  toast,
} from "soundpost";

const PAGE = 100;
const NOTE = t(
  "An import did not find these. Each keeps its marks and its places until its song arrives.",
);

const names = (song) => facts(song.artist, song.album, song.duration > 0 && clock(song.duration));

/** The first page of some wanted songs, with a button for the next. */
async function listed(query, row, signal) {
  const read = (offset) => api.get("/wanted", { ...query, offset, limit: PAGE }, signal);
  const { wanted, total } = await read(0);
  const rows = panelRows(wanted.map(row));
  const more = actionButton(t("Show more"), async () => {
    const next = await read(rows.children.length);
    rows.append(...next.wanted.map(row));
    if (rows.children.length >= next.total) more.remove();
  });
  return { total, content: [rows, total > PAGE && more] };
}

export async function wantedView({ signal }) {
  const [unsure, all] = await Promise.all([unsurePanel({ signal }), listed({}, wantedRow, signal)]);
  if (!all.total) {
    const advice = t("Songs that an import does not find wait here until they arrive.");
    const start = may("member") && h("a.button", { href: "#/import" }, t("Import"));
    return [heading(t("Wanted")), emptyState("check", t("Nothing is wanted"), advice, start)];
  }
  const list = panel({ title: songCount(all.total) }, all.content);
  return [heading(t("Wanted"), NOTE), h(".stack", unsure, list)];
}

/** It is on the review page, and above the wanted songs, since members have no such page. */
export async function unsurePanel({ signal }) {
  const { total, content } = await listed({ unsure: true }, unsureRow, signal);
  const note = t("An import was unsure of these. The library has a song that is much like each.");
  return total > 0 && panel({ title: t("Is it the same recording?"), note }, content);
}

export function searchItem(song) {
  const search = () => go(link("/search", { q: `${song.artist} ${song.title}`.trim() }));
  return [t("Search for it"), search];
}

function wantedRow({ song, starred, play_count, candidate }) {
  async function remove() {
    const question = t("Stop wanting {title}?", { title: song.title });
    const consequence = t("Its star, its plays and its places in playlists go too.");
    if (!(await confirmDialog(question, consequence, t("Remove")))) return;
    await api.delete(`/wanted/${song.id}`);
    refresh();
  }
  const plays = play_count > 0 && t("{count} play|{count} plays", { count: play_count });
  const words = h(
    ".imports-words.imports-absent",
    h("div", song.title),
    h("small", facts(names(song), starred && t("starred"), plays, candidate && t("may be here"))),
  );
  return panelRow(
    words,
    menuButton(() => [searchItem(song), [t("Stop wanting it"), remove]]),
  );
}

function unsureRow({ song, candidate }) {
  const decide = (label, verb, body, kind) => {
    const work = async () => {
      toast(fromServer((await api.post(`/wanted/${song.id}/${verb}`, body)).message));
      refresh();
    };
    return actionButton(label, work, { kind });
  };
  const words = h(
    ".imports-words",
    h(".imports-absent", t("Wanted: {song}", { song: facts(song.title, names(song)) })),
    h("div", t("Here: {song}", { song: facts(candidate.title, names(candidate)) })),
  );
  return panelRow(
    words,
    actionButton(t("Listen"), () => resumeSong(candidate.id, 0)),
    decide(t("Same"), "confirm", { song_id: candidate.id }, "primary"),
    decide(t("Different"), "reject"),
  );
}
