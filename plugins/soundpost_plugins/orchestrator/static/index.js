import { lazy, player, t } from "soundpost";
import { announceHealing } from "./healing.js";

const behindLink = lazy(() => import("./search.js"), "behindLink");
const foundInSources = lazy(() => import("./search.js"), "foundInSources");
const sourcePanel = lazy(() => import("./source-panel.js"), "sourcePanel");
const sourcesView = lazy(() => import("./sources.js"), "sourcesView");
const sourceView = lazy(() => import("./sources.js"), "sourceView");

export default function (page) {
  const access = "add_remote_songs";
  page.route("/sources", sourcesView, { access });
  page.route("/sources/:name", sourceView, { access });
  page.navigation(t("Sources"), "/sources", { symbol: "globe", access, order: 70 });
  page.section("search-elsewhere", foundInSources, { access, order: 10 });
  page.section("link", behindLink, { access, order: 10 });

  page.route(
    "/manage/sources",
    lazy(() => import("./health.js")),
  );
  page.navigation(t("Sources"), "/manage/sources", { order: 60 });
  page.route(
    "/manage/review",
    lazy(() => import("./review.js")),
  );
  page.navigation(t("Review"), "/manage/review", { order: 70 });
  const source = ({ song }) => song.type === "remote" && sourcePanel(song.id);
  page.section("song-details", source, { access: "administrator", order: 10 });
  player.changed.listen(announceHealing, page.signal);
}
