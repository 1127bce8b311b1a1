import { lazy, t } from "soundpost";

export default function (page) {
  page.route(
    "/manage/duplicates",
    lazy(() => import("./duplicates.js")),
  );
  page.navigation(t("Duplicates"), "/manage/duplicates", { order: 40 });
}
