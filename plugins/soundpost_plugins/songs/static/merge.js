import {
  api,
  audioOf,
  clock,
  facts,
  field,
  fill,
  form,
  formDialog,
  h,
  notice,
  openDialog,
  refresh,
  t,
  toast,
} from "soundpost";

const SHOWN = 20;
const SAME_LENGTH = 10; // seconds, as for duplicates

const about = (song) => [
  h("span", facts(song.title, song.artist, song.album)),
  h("small.muted", facts(audioOf(song), song.duration && clock(song.duration))),
  h("small.path.muted", song.file_path || song.source_url),
];

/** Ask for another song, and make it a copy of this one. */
export async function mergeInto(song) {
  const other = await choose(song);
  if (!other) return;
  const differs =
    song.duration && other.duration && Math.abs(song.duration - other.duration) > SAME_LENGTH;
  const words = [
    h(".candidate.quoted", about(other)),
    h(
      "p",
      t(
        "It becomes a copy of {title}, which gets its playlist places, star, rating, plays and bookmark.",
        { title: song.title },
      ),
    ),
    differs && notice("caution", t("Their lengths differ, so they may be different recordings.")),
    h("p.muted", t("No file is changed, and you can split the copy off again.")),
  ];
  const send = () => api.post("/songs/merge", { keep: song.id, ids: [other.id] });
  if (!(await formDialog(t("Merge these songs?"), words, t("Merge"), send))) return;
  toast(t("Merged into {title}", { title: song.title }));
  refresh();
}

function choose(song) {
  return openDialog(t("Merge with another song"), (close) => {
    const found = h(".choices");
    const news = h("p.muted", { role: "status" });
    const fits = ({ id, type }) => id !== song.id && (type === "radio") === (song.type === "radio");
    async function search({ keyword }) {
      const { songs, total } = await api.get("/songs", { keyword, limit: SHOWN });
      const choices = songs
        .filter(fits)
        .map((each) => h("button.candidate", { onclick: () => close(each) }, about(each)));
      fill(found, choices);
      if (total > SHOWN) fill(news, t("There are more. Add a word to narrow the search."));
      else fill(news, !choices.length && t("No other song has these words."));
    }
    const input = h("input", { name: "keyword", type: "search", value: song.title });
    const words = field(t("Title, artist or album"), input);
    const finder = form(search, words, h("button.button", t("Search")));
    queueMicrotask(() => finder.requestSubmit());
    return [finder, found, news];
  });
}
