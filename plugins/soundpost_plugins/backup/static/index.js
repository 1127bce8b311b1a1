import { lazy, t } from "soundpost";

export default function (page) {
  page.route(
    "/manage/backup",
    lazy(() => import("./backup.js")),
  );
  page.navigation(t("Backup"), "/manage/backup", { order: 90 });
}
