import { lazy, t } from "soundpost";
import { menuItem, standingOf } from "./offline.js";

export default function (page) {
  page.route(
    "/manage/cache",
    lazy(() => import("./cache.js")),
  );
  page.navigation(t("Cache"), "/manage/cache", { order: 80 });

  const options = { access: "administrator", order: 90 };
  for (const kind of ["song", "album", "playlist"]) page.menu(kind, menuItem(kind), options);
  for (const kind of ["album", "playlist"])
    page.section(kind, standingOf(kind), { ...options, order: 5 });
}
