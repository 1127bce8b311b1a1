import { lazy, t } from "soundpost";

export default function (page) {
  page.route(
    "/manage/providers",
    lazy(() => import("./providers.js")),
  );
  page.navigation(t("Providers"), "/manage/providers", { order: 85 });
}
