import {
  actionButton,
  api,
  date,
  facts,
  fromServer,
  h,
  named,
  panel,
  panelRow,
  panelRows,
  refresh,
  songCount,
  t,
  toast,
  verdict,
} from "soundpost";
import { paged } from "./paged.js";

export async function unplayablePanel(signal) {
  const list = await paged("/sources/unplayable", "songs", songRow, {}, signal);
  const { total, remote, unchecked, missing } = list;
  const note =
    remote > 0 &&
    t("{checked} of {count} remote song checked|{checked} of {count} remote songs checked", {
      checked: remote - unchecked,
      count: remote,
    });
  const files = h(
    "a",
    { href: "#/manage/library" },
    t("{count} missing song|{count} missing songs", { count: missing }),
  );
  return panel(
    { title: t("No working copy"), note: facts(total > 0 && songCount(total), note) },
    total ? list.into(panelRows()) : h("p.muted", t("No song is known to be dead.")),
    missing > 0 && h("p.muted", t("Not listed here: {songs}.", { songs: files })),
  );
}

function songRow({ song_id, title, artist, album, reason, is_waiting, since }) {
  const check = actionButton(t("Check again"), async () => {
    const { plays } = await api.post(`/songs/${song_id}/source/check`);
    toast(
      plays
        ? t("{title} plays again.", { title })
        : t("{title} still has no working copy.", { title }),
      { isError: !plays },
    );
    refresh();
  });
  const words = [
    h("div", facts(title, artist), " ", is_waiting && verdict("caution", t("Waits for review"))),
    h(".muted", facts(album, t("since {date}", { date: date(since) }))),
    h(".muted.orchestrator-reason", t("At the last try: {reason}", { reason: fromServer(reason) })),
  ];
  return panelRow(words, named(t("Check {title} again", { title }), check));
}
