import { api, emptyState, go, h, heading, may, sections, t } from "soundpost";

const PATIENCE = 5000; // a step that came late would renumber the others

export default function (page) {
  const access = "administrator";
  page.icon("home", "M4 11l8-7 8 7v9h-5.5v-6h-5v6H4z");
  page.route("/", homeView, { order: 150 }); // after any other plugin's, and before the albums
  page.navigation(t("Home"), "/", { group: "library", symbol: "home", isTab: true, order: 0 });
  page.route("/welcome", welcomeView, { access });
  page.menu("account", () => [[t("Getting started"), () => go("#/welcome")]], { access });
}

async function homeView({ signal }) {
  const { count } = await api.get("/songs/count", { kind: "any" }, signal);
  if (!count && may("administrator")) return welcomeView({ signal });
  if (!count) {
    return emptyState(
      "album",
      t("Your library is empty"),
      t("Ask an administrator for some music."),
    );
  }
  const songs = h("a.button", { href: "#/songs" }, t("See the songs"));
  const advice = t("Albums, mixes and what you have been playing will show here.");
  const nothing = emptyState("home", t("Nothing here yet"), advice, songs);
  return h(".homepage-view", heading(t("Home")), await sections("home", {}, signal), nothing);
}

async function welcomeView({ signal }) {
  const top = heading(t("Welcome to Soundpost"), t("A few steps, and your music plays anywhere."));
  return [top, h(".stack.homepage-steps", await sections("welcome", {}, signal, PATIENCE))];
}
