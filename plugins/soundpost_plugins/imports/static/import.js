import {
  actionButton,
  api,
  BUSY,
  confirmDialog,
  date,
  facts,
  field,
  fill,
  fold,
  form,
  fromServer,
  h,
  hasRoute,
  heading,
  inList,
  may,
  newsLine,
  notice,
  panel,
  poll,
  progressBar,
  reloadMarks,
  setProgress,
  t,
  toast,
} from "soundpost";
import { reportOf } from "./report.js";

const NOTE = t("Bring plays, stars and playlists along. You see a report before anything changes.");
const KINDS = t(
  "Navidrome's or Songloft's database, an iTunes library as XML, Spotify's JSON or ZIP, or a CSV. If a database has a -wal file beside it, choose both.",
);
const STEPS = {
  reading: t("Reading"),
  scanning: t("Scanning"),
  matching: t("Finding the songs"),
  checking: t("Checking"),
  writing: t("Importing"),
  undoing: t("Taking it back"),
};

export default async function importView({ signal }) {
  const place = h(".stack");
  const bar = progressBar(t("Import"));
  const step = newsLine();
  let key = ""; // the server keeps it too, but never tells it
  let drawn = "";

  async function start(options = {}) {
    key = options.key ?? key;
    show(await api.post("/imports", options));
    readNow();
  }

  async function giveUp() {
    await api.delete("/imports");
    key = "";
    show(await api.get("/imports"));
  }

  async function undo() {
    const consequence = t("What it added is taken back. What was done since then stays.");
    if (!(await confirmDialog(t("Undo the last import?"), consequence, t("Undo")))) return;
    toast(fromServer((await api.post("/imports/undo")).message));
    show(await api.get("/imports"));
    await reloadMarks();
  }

  function panels({ name, user, map, running, error, report, last, no_undo }) {
    if (running) return panel({ title: name }, step, bar, actions(actionButton(t("Stop"), giveUp)));
    const cancel = actionButton(t("Cancel"), giveUp);
    const chosen = choices({ key, user, map }, start);
    if (error) {
      return panel({ title: name }, notice("bad", fromServer(error)), chosen, actions(cancel));
    }
    if (report?.dry_run) return preview(name, report, chosen, start, cancel);
    const undoing = last && actionButton(t("Undo this import"), undo);
    const wanted = h("a.button", { href: "#/wanted" }, t("See the wanted songs"));
    const review = h("a.button.primary", { href: "#/manage/review" }, t("Review the unsure songs"));
    if (report) {
      const buttons = actions(
        report.unsure > 0 && may("administrator") && hasRoute("/manage/review") && review,
        report.unsure + report.wanted > 0 && wanted,
        actionButton(t("Import another"), giveUp),
        Object.keys(report.added).length > 0 && undoing,
      );
      const title = t("Imported from {origin}", { origin: report.origin });
      return panel({ title }, reportOf(report), buttons);
    }
    const earlier = last && { title: t("Last import"), note: facts(last.origin, date(last.at)) };
    return [
      filePanel(start),
      may("administrator") && serverPanel(start),
      earlier && panel(earlier, actions(wanted, undoing)),
      no_undo && panel({ title: t("Last import"), note: fromServer(no_undo) }, actions(wanted)),
    ];
  }

  function show(state) {
    const { step: doing, done, total, ...rest } = state;
    const words = STEPS[doing] ?? STEPS.reading;
    if (step.textContent !== words) fill(step, words);
    setProgress(bar, done, total);
    if (drawn !== JSON.stringify(rest)) {
      fill(place, panels(state));
      if (drawn && state.report?.dry_run === false) reloadMarks();
    }
    drawn = JSON.stringify(rest);
    return state.running ? BUSY : undefined;
  }

  const first = await api.get("/imports", {}, signal);
  show(first);
  const readNow = poll("/imports", { signal, show });
  // It may have some music by now. If another import is running, the old report stands.
  if (first.report?.dry_run && first.report.needs_music) await start().catch(() => null);
  return [heading(t("Import"), NOTE), place];
}

const actions = (...buttons) => h(".actions", buttons);

function filePanel(start) {
  const input = h("input", { type: "file", multiple: true, required: true });
  async function send() {
    const logs = [...input.files].filter((file) => file.name.endsWith("-wal"));
    const files = [...input.files].filter((file) => !/-(wal|shm)$/.test(file.name));
    if (files.length !== 1) throw new Error(t("Choose one file, or a database and its -wal file."));
    await api.post("/imports/file", files[0], { name: files[0].name });
    for (const log of logs) await api.post("/imports/file", log, { name: log.name, wal: true });
    await start();
  }
  const action = h("button.button.primary", t("See the report"));
  return panel({ title: t("From a file") }, form(send, field(t("File"), input, KINDS), action));
}

function serverPanel(start) {
  async function send(account) {
    await api.post("/imports/server", account);
    await start();
  }
  const input = (name, type) => h("input", { name, type, required: true, autocomplete: "off" });
  const fields = [
    field(t("Address"), input("url", "url")),
    field(t("Username there"), input("username", "text")),
    field(t("Password there"), input("password", "password")),
  ];
  const note = t("One account's stars, ratings, play counts and playlists.");
  const action = h("button.button", t("Read the server"));
  return panel({ title: t("From a Subsonic server"), note }, form(send, fields, action));
}

/** What is the matter on a server with no music, and the way on. */
function musicFirst(folders, start) {
  if (folders.length) {
    return [
      t("There is no music folder yet. The old ones are {folders}.", { folders: inList(folders) }),
      actionButton(t("Scan them first"), () => start({ scan: true }), { kind: "primary" }),
    ];
  }
  return [
    t(
      "There is no music folder yet. Add it first, and then come back here. Without it, people with limits get no folder, and playlist files come twice.",
    ),
    h("a.button.primary", { href: "#/manage/library" }, t("Add the music first")),
  ];
}

function preview(name, report, chosen, start, cancel) {
  const run = () => start({ dry_run: false });
  const { origin, folders, needs_music, needs_key } = report;
  const [advice, first] = needs_music ? musicFirst(folders, start) : [];
  return panel(
    { title: t("{name} from {origin}", { name, origin }), note: t("Nothing has changed yet.") },
    advice && notice("caution", advice),
    needs_key &&
      notice(
        "caution",
        t("The passwords are locked. Give the key, or people get invitation links."),
      ),
    reportOf(report),
    chosen,
    actions(
      first,
      first
        ? actionButton(t("Import without music"), run)
        : actionButton(t("Import"), run, { kind: "primary" }),
      cancel,
    ),
  );
}

/** What the command line has options for. */
function choices({ key, user, map }, start) {
  if (!may("administrator")) return null;
  function again(values) {
    const lines = values.map.split("\n").filter((line) => line.trim());
    const pairs = lines.map((line) => line.match(/^([^=]+)=(.+)$/)?.slice(1));
    if (!pairs.every(Boolean)) throw new Error(t("Write each moved folder as OLD=NEW."));
    const moves = Object.fromEntries(pairs.map((pair) => pair.map((path) => path.trim())));
    return start({ key: values.key, user: values.user.trim(), map: moves });
  }
  const moves = Object.entries(map).map((pair) => pair.join("="));
  const fields = [
    field(
      t("Key to the passwords"),
      h("input", { name: "key", type: "password", value: key, autocomplete: "off" }),
      t("Navidrome's ND_PASSWORDENCRYPTIONKEY, if you set one."),
    ),
    field(t("Only into this account"), h("input", { name: "user", value: user })),
    field(
      t("Moved folders"),
      h("textarea", { name: "map", rows: 2, value: moves.join("\n") }),
      t("One a line, such as /music=/srv/music. Needed only if the report asks for it."),
    ),
  ];
  return fold(
    t("Key, account and folders"),
    form(again, fields, h("button.button", t("Check again"))),
  );
}
