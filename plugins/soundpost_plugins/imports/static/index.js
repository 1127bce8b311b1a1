import { go, h, lazy, panel, t } from "soundpost";
import { searchItem, unsurePanel, wantedView } from "./wanted.js";

const NOTE = t("Bring plays, stars and playlists from another server or service.");

export default function (page) {
  const view = lazy(() => import("./import.js"));
  const access = "member";
  page.route("/import", view, { access });
  page.route("/manage/import", view);
  page.navigation(t("Import"), "/manage/import", { order: 88 });
  page.route("/wanted", wantedView);
  page.menu("missing-song", (song) => [
    searchItem(song),
    [t("Wanted songs"), () => go("#/wanted")],
  ]);
  page.section("review", unsurePanel);
  page.section("welcome", firstImport, { order: 20 });
  page.section("account", accountPanel, { access });
}

function firstImport() {
  const note = t(
    "Coming from Navidrome, Songloft, iTunes or Spotify? Plays, stars and playlists come along, and from Navidrome the accounts too.",
  );
  const start = h("a.button", { href: "#/import" }, t("Import"));
  return panel({ title: t("Bring your listening"), note }, h(".actions", start));
}

function accountPanel() {
  return panel(
    { title: t("Moving in"), note: NOTE },
    h(
      ".actions",
      h("a.button", { href: "#/import" }, t("Import")),
      h("a.button", { href: "#/wanted" }, t("Wanted songs")),
    ),
  );
}
