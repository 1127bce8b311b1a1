import { button, downloadExport, h, panel, panelRow, panelRows, t } from "soundpost";

export default function (page) {
  page.section("account", exportPanel, { order: 80 });
}

function exportPanel() {
  const about = t("Your stars, ratings, plays and playlists, for a spreadsheet or another server.");
  const save = button(t("Export as CSV"), () => downloadExport("/me/export", false));
  return panel({ title: t("Take it with you") }, panelRows([panelRow(h("p", about), [save])]));
}
