import { lazy } from "soundpost";

export default function (page) {
  page.section(
    "cache",
    lazy(() => import("./activity.js")),
  );
}
