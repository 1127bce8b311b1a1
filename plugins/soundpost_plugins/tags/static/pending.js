import {
  actionButton,
  api,
  fill,
  fromServer,
  h,
  inList,
  inWords,
  locale,
  named,
  newsLine,
  notice,
  outcomeNotice,
  panel,
  panelRow,
  panelRows,
  poll,
  redrawing,
  songEdited,
  t,
} from "soundpost";

const TITLE = t("Edits waiting to be written");
const NOTE = t("They are saved in the library. Soundpost keeps trying until the file has them.");

/** One song's pending write, or without `songId` the newest of all. Hidden while there is none. */
export function pendingPanel(signal, songId) {
  const [list, news] = [h("div"), newsLine()];
  const waiting = panel({ title: TITLE, note: NOTE }, list);
  waiting.hidden = true;

  const draw = redrawing(list, ({ writes, total }) => [
    panelRows(writes.map(entry)),
    total > writes.length && h("p.muted", t("And {count} more.", { count: total - writes.length })),
  ]);
  const refresh = poll(songId ? `/tag-writes?song_id=${songId}` : "/tag-writes", {
    signal,
    firstAfter: 0,
    show(answer) {
      waiting.hidden = !answer.total;
      draw(answer);
    },
    fail() {}, // the next reading may succeed
  });

  function entry({ song_id, title, file_path, fields, reason }) {
    function action(label, work) {
      const onclick = async () => {
        fill(news);
        fill(news, await work().catch((error) => notice("bad", error.message)));
        await refresh();
      };
      return named(`${label}: ${title}`, actionButton(label, onclick));
    }
    const path = `/tag-writes/${song_id}`;
    const song = [h("a", { href: `#/manage/song/${song_id}` }, title), h(".path", file_path)];
    return panelRow(
      [
        !songId && song,
        h(
          "div",
          t("Edited: {fields}", {
            fields: inList(fields.map((name) => inWords(name, "field").toLocaleLowerCase(locale))),
          }),
        ),
        h(".muted", fromServer(reason)),
      ],
      action(t("Try again"), async () => outcomeNotice(await api.post(`${path}/retry`))),
      action(t("Stop trying"), async () =>
        notice("plain", fromServer((await api.delete(path)).message)),
      ),
    );
  }

  songEdited.listen(refresh, signal);
  return [waiting, news];
}
