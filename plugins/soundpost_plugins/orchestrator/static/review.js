import {
  actionButton,
  api,
  clock,
  date,
  facts,
  fill,
  fromServer,
  h,
  heading,
  mediaUrl,
  named,
  notice,
  panel,
  panelRow,
  panelRows,
  refresh,
  reloadSong,
  request,
  sections,
  t,
  toast,
} from "soundpost";
import { undoHealing } from "./healing.js";
import { paged } from "./paged.js";
import { unplayablePanel } from "./unplayable.js";

const NOTE = t("When a song's source dies and its substitute is in doubt, you decide.");
const FIELDS = {
  title: t("Title"),
  artist: t("Artist"),
  album: t("Album"),
  file_name: t("File"),
  duration: t("Length"),
};

export default async function reviewView({ signal }) {
  const list = (path, name, draw, query) => paged(path, name, draw, query, signal);
  const [waiting, healed, rejected, unplayable, added] = await Promise.all([
    list("/sources/waiting", "waiting", candidatePanel),
    list("/sources/substitutes", "substitutes", healedRow),
    list("/sources/substitutes", "substitutes", rejectedRow, { rejected: true }),
    unplayablePanel(signal),
    sections("review", {}, signal),
  ]);
  const nothing = panel({
    title: t("Nothing is waiting"),
    note: t("No song needs your decision."),
  });
  return [
    heading(t("Review"), NOTE),
    h(
      ".stack",
      waiting.total ? waiting.into(h(".stack")) : !added.firstElementChild && nothing,
      added,
      unplayable,
      healed.total > 0 &&
        panel(
          {
            title: t("Healed"),
            note: t("These play from a substitute while their own copies fail."),
          },
          healed.into(panelRows()),
        ),
      rejected.total > 0 &&
        panel(
          { title: t("Rejected"), note: t("Healing never picks these.") },
          rejected.into(panelRows()),
        ),
    ),
  ];
}

function candidatePanel({ id, song_id, song, candidate, plugin_entry_path: source, reason }) {
  const decide = (label, verb, outcome, kind) => {
    const work = async () => {
      // Another browser may have decided it already.
      await api.post(`/sources/waiting/${id}/${verb}`).finally(refresh);
      toast(outcome);
      await reloadSong(song_id);
    };
    return actionButton(label, work, { kind });
  };
  return panel(
    { title: song.title, note: facts(song.artist, t("found on {source}", { source })) },
    notice(
      "caution",
      t("{sentence}.", { sentence: fromServer(reason).replace(/^./, (c) => c.toUpperCase()) }),
    ),
    differences(song, candidate),
    listener(id, candidate.title),
    h(
      ".actions",
      decide(
        t("Confirm"),
        "confirm",
        t("{title} now plays from {source}.", { title: song.title, source }),
        "primary",
      ),
      decide(
        t("Reject"),
        "reject",
        t("That recording will not be picked for {title}.", { title: song.title }),
      ),
    ),
  );
}

function differences(song, candidate) {
  const shown = (names, field) =>
    (field === "duration" ? names[field] && clock(names[field]) : names[field]) || "";
  const lines = Object.entries(FIELDS).map(([field, label]) => {
    const [ours, theirs] = [shown(song, field), shown(candidate, field)];
    const theirCell = theirs && ours !== theirs ? h("mark", theirs) : theirs || "–";
    const cells = [h("th", { scope: "row" }, label), h("td", ours || "–"), h("td", theirCell)];
    return (ours || theirs) && h("tr", cells);
  });
  const top = h("tr", h("td"), h("th", t("Your song")), h("th", t("Candidate")));
  return h("table.differences", h("thead", top), h("tbody", lines));
}

function listener(id, title) {
  const address = (query) => mediaUrl(`/api/v1/sources/waiting/${id}/play`, query);
  const audio = h("audio", { controls: true, preload: "none", src: address() });
  const problem = h("p.problem", { role: "alert" });
  audio.addEventListener("error", async () => {
    if (!audio.src.includes("format=")) {
      audio.src = address({ format: "mp3" });
      return audio.play().catch(() => null); // a second failure is another error event
    }
    // The element does not say what the server answered, so ask again.
    const refusal = await request("GET", `/sources/waiting/${id}/play`).then(
      () => null,
      (error) => error,
    );
    const reason = refusal?.message ?? t("This browser cannot decode it.");
    fill(problem, t("It cannot be played. {reason}", { reason }));
  });
  return h(".listener", named(t("Listen to {title}", { title }), audio), problem);
}

function wording({ song, title, plugin_entry_path, status, reason, created_at }) {
  const isConfirmed = status === "confirmed" && t("confirmed");
  return [
    h("div", facts(song.title, song.artist)),
    h(".muted", facts(title, plugin_entry_path, isConfirmed, date(created_at))),
    status !== "rejected" && h(".muted.orchestrator-reason", fromServer(reason)),
  ];
}

function healedRow(copy) {
  const undo = actionButton(t("Undo"), () => undoHealing(copy.song_id));
  return panelRow(
    wording(copy),
    named(t("Undo the healing of {title}", { title: copy.song.title }), undo),
  );
}

function rejectedRow(copy) {
  const lift = actionButton(t("Allow again"), async () => {
    await api.delete(`/songs/${copy.song_id}/source/rejected/${copy.id}`);
    refresh();
  });
  return panelRow(
    wording(copy),
    named(t("Allow it again for {title}", { title: copy.song.title }), lift),
  );
}
