import { downloadFile, t } from "soundpost";

const LABELS = { song: t("Download"), album: t("Download as ZIP"), playlist: t("Download as ZIP") };

export default function (page) {
  for (const [kind, label] of Object.entries(LABELS)) {
    const items = ({ id, type }) =>
      type !== "radio" && [[label, () => downloadFile(`/${kind}s/${id}/download`)]];
    page.menu(kind, items, { order: 60 });
  }
}
