import { lazy, t } from "soundpost";

export default function (page) {
  page.route(
    "/manage/upgrade",
    lazy(() => import("./upgrade.js")),
  );
  page.navigation(t("Upgrade"), "/manage/upgrade", { order: 95 });
}
