// The editor of a smart playlist, which counts its songs as the rules are typed.
import {
  api,
  checkbox,
  checkField,
  edited,
  facts,
  fill,
  form,
  fromServer,
  go,
  h,
  heading,
  length,
  me,
  notice,
  section,
  songCount,
  t,
} from "soundpost";
import { nameOf, newSeed } from "./entries.js";
import { playlistFields } from "./playlists.js";
import { NEW_RULE, ruleGroup } from "./rule-group.js";
import { ruleOrder } from "./rule-order.js";

const TYPING = 250;

export async function rulesView({ params, signal }) {
  const isNew = params.id === "new";
  const path = `/playlists/${encodeURIComponent(params.id)}`;
  const blank = { rules: { where: { all: [NEW_RULE] }, sort: ["artist"], seed: newSeed() } };
  const [{ fields }, { playlists }, playlist, { rules, file }] = await Promise.all([
    api.get("/playlists/rule-fields", {}, signal),
    api.get("/playlists", { type: "normal", limit: 0, exclude_labels: "none" }, signal),
    isNew ? {} : api.get(path, {}, signal),
    isNew ? blank : api.get(`${path}/rules`, {}, signal),
  ]);
  const others = playlists
    .filter((each) => each.id !== playlist.id)
    .map((each) => [
      each.id,
      facts(nameOf(each), each.owner !== me.name && t("by {owner}", { owner: each.owner })),
    ]);
  const found = h(".playlists-found", { role: "status" });
  const reworded = (body) => (error) => reword(error, body, worded);
  const count = (body) => api.post("/playlists/preview", body).catch(reworded(body));
  const changed = counter(found, () => ({ rules: read(), id: playlist.id }), count, signal);
  const worded = fields.map((field) => ({
    ...field,
    label: fromServer(field.label, "field"),
    group: fromServer(field.group),
  }));
  const editor = { fields: worded, playlists: others, changed };
  const [group, order] = [ruleGroup(rules.where, editor), ruleOrder(rules, editor)];
  const spoken = checkbox({ checked: rules.spoken });
  const read = () => ({
    where: group.read() ?? { all: [] },
    ...order.read(),
    seed: rules.seed,
    spoken: spoken.checked,
  });

  async function save(values) {
    const body = { ...edited(playlist, values), rules: read() };
    const request = isNew ? api.post("/playlists", body) : api.put(path, body);
    const saved = await request.catch(reworded(body));
    go(`#/playlists/${saved.id}`, { replace: true });
  }

  const parts = h(
    ".playlists-parts",
    { oninput: changed, onchange: changed },
    section(t("Rules"), [group.element, checkField(t("Include audiobooks and podcasts"), spoken)]),
    section(t("Order and length"), order.element),
  );
  const back = h("a.button", { href: isNew ? "#/playlists" : `#${path}` }, t("Cancel"));
  const buttons = [back, h("button.button.primary", isNew ? t("Create") : t("Save"))];
  changed();
  return [
    heading(isNew ? t("New smart playlist") : t("Edit the rules")),
    file && notice("plain", t("If the rules in {file} change, they replace these.", { file })),
    h(
      ".playlists-editor",
      found,
      form(save, [playlistFields(playlist), parts], buttons, { isGuarded: true }),
    ),
  ];
}

/** The server names a rule by its place in the request, and the editor by its field. */
function reword(error, body, fields) {
  error.message = error.message.replace(/rules\.where[\w.[\]]*/, (path) => {
    let [part, name] = [body, ""];
    for (const key of path.match(/\w+/g)) {
      part = part?.[key];
      name = part?.field ?? name;
    }
    return fields.find((field) => field.name === name)?.label ?? path;
  });
  throw error;
}

/** Gives a function to call at each change. It has one request under way, and shows the last. */
function counter(element, draft, count, signal) {
  let timer;
  let asked;
  let turn = Promise.resolve();
  async function ask() {
    const body = draft();
    if (signal.aborted || JSON.stringify(body) === asked) return;
    asked = JSON.stringify(body);
    try {
      fill(element, preview(await count(body)));
    } catch (error) {
      fill(element, h("p.problem", error.message));
    }
  }
  return () => {
    clearTimeout(timer);
    timer = setTimeout(() => (turn = turn.then(ask)), TYPING);
  };
}

const preview = ({ total, duration, songs, problems }) => [
  h("strong", facts(songCount(total), length(duration))),
  problems.map((problem) => h("p.problem", fromServer(problem))),
  h(
    "ol.muted",
    { "aria-label": t("The first songs") },
    songs.map((song) => h("li.clip", facts(song.title, song.artist))),
  ),
];
