import { lazy, t } from "soundpost";
import { keepPlaces } from "./places.js";

const MICROPHONE = "M9 6a3 3 0 0 1 6 0v5a3 3 0 0 1-6 0zM5.5 11a6.5 6.5 0 0 0 13 0M12 17.5V21";
const views = () => import("./views.js");

export default function (page) {
  page.icon("podcast", MICROPHONE);
  page.navigation(t("Podcasts"), "/podcasts", { group: "library", symbol: "podcast", order: 65 });
  page.route("/podcasts", lazy(views, "podcastsView"));
  page.route("/podcasts/:id", lazy(views, "podcastView"));
  keepPlaces(page.signal);
}
