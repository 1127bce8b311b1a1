import { copyable, figures, fold, fromServer, h, notice, serverAddress, t } from "soundpost";

const list = (lines) =>
  h(
    "ul.imports-list",
    lines.map((line) => h("li", line)),
  );

const part = (title, lines) => lines.length > 0 && h("div", h("h3", title), list(lines));

/** A translation brings its own capitals. */
function label(what) {
  const words = fromServer(what);
  return words === what ? `${words[0].toUpperCase()}${words.slice(1)}` : words;
}

const counted = (counts) =>
  Object.entries(counts).map(([what, count]) => t("{what}: {count}", { what: label(what), count }));

function arrival({ name, account, is_new }) {
  if (!name) return t("All of it goes to the account {account}", { account });
  if (is_new) return t("{name} goes to a new account", { name });
  return t("{name} goes to the account {account}", { name, account });
}

export function reportOf(report) {
  const { matched, unsure, wanted, examples, people, dry_run } = report;
  const added = counted(report.added);
  const moves = Object.entries(report.moved).map(([old, now]) =>
    t("{old} is now {now}", { old, now }),
  );
  const invited = people.filter((person) => person.invitation);
  const address = (path) => new URL(path, serverAddress()).href;
  return [
    figures({ [t("Matched")]: matched, [t("Unsure")]: unsure, [t("Wanted")]: wanted }),
    added.length === 0 && notice("plain", t("There is nothing new.")),
    invited.length > 0 &&
      notice(
        "caution",
        t("Send each their link, which sets their password. It is shown only here."),
      ),
    invited.map((person) => copyable(person.name, address(person.invitation))),
    part(t("People"), people.map(arrival)),
    part(t("Folders"), moves),
    part(dry_run ? t("Will be added") : t("Added##by an import"), added),
    part(t("Left out"), counted(report.left)),
    examples.length > 0 && fold(t("Some of the songs that are not here"), list(examples)),
  ];
}
