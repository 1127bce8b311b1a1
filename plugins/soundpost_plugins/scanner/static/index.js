import { lazy, t } from "soundpost";

export default function (page) {
  page.route(
    "/manage/library",
    lazy(() => import("./library.js")),
  );
  page.navigation(t("Library"), "/manage/library", { order: 10 });
  page.section(
    "welcome",
    lazy(() => import("./welcome.js")),
    { order: 10 },
  );
}
