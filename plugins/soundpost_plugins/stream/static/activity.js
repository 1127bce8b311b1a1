import {
  api,
  facts,
  h,
  inList,
  notice,
  panel,
  panelRow,
  panelRows,
  poll,
  redrawing,
  t,
} from "soundpost";

const MOST_LISTED = 20;
const KINDS = {
  play: t("Being sent to a player"),
  prefetch: t("Being prepared ahead"),
  transcode: t("Being transcoded"),
  reassign: t("Being sought elsewhere"),
};

/** What the server is fetching or transcoding for players now. */
export default function activityPanel({ signal }) {
  const list = h("div");
  const draw = redrawing(list, (rows, more, trouble) => {
    if (trouble) return notice("bad", trouble);
    if (!rows.length) return h("p.muted", t("Nothing is being fetched or transcoded."));
    return [panelRows(rows.map(row)), more > 0 && h("p.muted", t("And {more} more", { more }))];
  });
  const fail = (error) => draw([], 0, error.message);

  async function update(work) {
    const all = [...new Set(work.map((each) => each.song_id))];
    const ids = all.slice(0, MOST_LISTED);
    const { songs = [] } = ids.length ? await api.post("/songs/lookup", { ids }) : {};
    const rows = ids.map((id) => {
      const { title = t("Someone else's song"), artist } = songs.find((s) => s.id === id) ?? {};
      const kinds = work.filter((each) => each.song_id === id).map(({ kind }) => KINDS[kind]);
      return [facts(title, artist), inList([...new Set(kinds)])];
    });
    draw(rows, all.length - ids.length);
  }

  poll("/activity", { signal, show: ({ work }) => void update(work).catch(fail), fail })();
  return panel({ title: t("Under way") }, list);
}

const row = ([name, doing]) => panelRow([h("span.name", name), h("p.muted", doing)]);
