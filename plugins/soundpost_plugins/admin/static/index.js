import { lazy, t } from "soundpost";
import { finishVisit } from "./actions.js";

export default function (page) {
  page.route(
    "/manage/plugins",
    lazy(() => import("./list.js")),
  );
  page.route(
    "/manage/plugins/network",
    lazy(() => import("./detail.js"), "networkView"),
  );
  page.route(
    "/manage/plugins/:name",
    lazy(() => import("./detail.js")),
  );
  page.navigation(t("Plugins"), "/manage/plugins", { order: 50 });
  page.section(
    "account",
    lazy(() => import("./account.js")),
    { order: 90 },
  );
  finishVisit();
}
