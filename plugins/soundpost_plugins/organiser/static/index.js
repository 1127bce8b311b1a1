import { lazy, t } from "soundpost";

export default function (page) {
  page.route(
    "/manage/organise",
    lazy(() => import("./organise.js")),
  );
  page.navigation(t("Organise"), "/manage/organise", { order: 30 });
}
