import { api, button, emptyState, errorState, fill, h, heading, t } from "soundpost";
import { fingerprintsPanel, readCoverage } from "./fingerprints.js";
import { groupPanel } from "./group.js";

const AT_ONCE = 20;
const NOTE = t("Copies of one recording, found by their sound. Listen before you delete.");

export default async function duplicatesView({ signal }) {
  const results = h(".stack", { tabIndex: -1 });
  let latest = 0;

  // Not waited for, since a large library takes a minute to compare.
  async function search(coverage) {
    const turn = ++latest;
    fill(results, h("p.muted", { role: "status" }, t("Comparing songs…")));
    const content = await api.get("/songs/duplicates", undefined, signal).then(
      ({ groups }) => (groups.length ? groupList(groups, results) : nothingFound(coverage)),
      (error) => errorState(error),
    );
    if (turn === latest) fill(results, content);
  }

  const [coverage, run] = await Promise.all([
    readCoverage(signal),
    api.get("/scan/fingerprints/progress", undefined, signal),
  ]);
  search(coverage);
  return [
    heading(t("Duplicates"), NOTE),
    fingerprintsPanel(coverage, run, search, signal),
    results,
  ];
}

function nothingFound({ computed, missing }) {
  if (!computed)
    return emptyState("song", t("Nothing to compare yet"), t("Songs need fingerprints first."));
  const advice = missing
    ? t(
        "That leaves out {count} song with no fingerprint yet.|That leaves out {count} songs with no fingerprint yet.",
        { count: missing },
      )
    : t("No two songs sound the same.");
  return emptyState("check", t("No duplicates"), advice);
}

function groupList(groups, results) {
  const waiting = [...groups];
  let left = groups.length;
  const [list, total] = [h(".stack"), h("p.muted", { role: "status" })];
  const more = button(t("Show more"), showMore);

  function tell() {
    total.textContent = left
      ? t("{count} recording with copies|{count} recordings with copies", { count: left })
      : t("No duplicates are left.");
    more.hidden = !waiting.length;
  }
  function onChanged(isSettled) {
    if (isSettled) left--;
    tell();
    results.focus({ preventScroll: true });
  }
  function showMore() {
    list.append(...waiting.splice(0, AT_ONCE).map(({ songs }) => groupPanel(songs, onChanged)));
    tell();
  }

  showMore();
  return [total, list, h(".actions", more)];
}
