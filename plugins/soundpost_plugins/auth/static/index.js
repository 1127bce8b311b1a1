import { go, lazy, t } from "soundpost";

export default function (page) {
  page.route(
    "/account",
    lazy(() => import("./account.js")),
  );
  page.menu("account", () => [[t("Your account"), () => go("#/account")]], { order: 10 });
  page.route(
    "/manage/people",
    lazy(() => import("./people.js")),
  );
  page.navigation(t("People"), "/manage/people", { order: 20 });
}
