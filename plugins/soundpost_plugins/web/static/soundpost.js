// What a plugin's script imports as "soundpost". docs/guides/plugins/screens.md describes every name.
export { api, mediaUrl, request } from "./core/api.js";
export { fill, h } from "./core/dom.js";
export { sleep } from "./core/events.js";
export {
  albumCount,
  audioOf,
  clock,
  date,
  facts,
  inList,
  length,
  size,
  songCount,
} from "./core/format.js";
export { serverAddress } from "./core/http.js";
export { fromServer, locale, t } from "./core/language.js";
export { may, me } from "./core/me.js";
export { hasRoute } from "./core/parts.js";
export { BUSY, poll, QUIET } from "./core/poll.js";
export { go, link, refresh } from "./core/router.js";
export { changePassword } from "./core/session.js";
export { visitProvider } from "./core/single-sign-on.js";
export { recall, remember } from "./core/storage.js";
export { outcomeNotice, saveAndTell, songEdited } from "./library/edits.js";
export { artistLinks, creditLinks, definitions, tagFields, textOf } from "./library/fields.js";
export {
  markButtons,
  marked,
  ratingButtons,
  showMarks,
  toggleFavourite,
  withMarks,
} from "./library/marks.js";
export { reloadMarks } from "./library/reload-marks.js";
export { idsOf, playableInTurn, songsByIds } from "./library/songs.js";
export { filteredSongs, hero, menuButton, playButtons, section, sorting } from "./library/views.js";
export { songsDragged } from "./lists/dragging.js";
export { pagedRoute, whole } from "./lists/pages.js";
export { grip, moved } from "./lists/reorder.js";
export { addResults, resultList, resultRow } from "./lists/results.js";
export { songList } from "./lists/songs.js";
export { albumTile, artistRow, grid, linkRow, rows, tile } from "./lists/tiles.js";
export { virtualList } from "./lists/virtual.js";
export { enqueue, next, playList, previous, resumeSong, showEdit } from "./player/commands.js";
export { isSpoken } from "./player/decks.js";
export { duration, pause, play, player, position, reloadSong, seek } from "./player/engine.js";
export { placeKeeper } from "./player/places.js";
export { queue } from "./player/queue.js";
export { nowPlaying } from "./player/views.js";
export { syncPlugins } from "./plugins/loader.js";
export { lazy } from "./plugins/page.js";
export { menuItems, sections } from "./plugins/slots.js";
export { changesIn, settingsForm } from "./settings/form.js";
export { settingRow } from "./settings/rows.js";
export { actionButton, named } from "./ui/action.js";
export { checkbox, checkField } from "./ui/checkbox.js";
export { button, edited, field, form, heading, iconButton, select, tabs } from "./ui/controls.js";
export { appCredentials, copyable, qrCode } from "./ui/copyable.js";
export { cover } from "./ui/cover.js";
export { confirmDialog, formDialog, openDialog } from "./ui/dialog.js";
export { downloadExport, downloadFile } from "./ui/download.js";
export { icon } from "./ui/icons.js";
export { openMenu } from "./ui/menu.js";
export { figures, fold, inWords, panel, panelRow, panelRows } from "./ui/panel.js";
export { newPassword, passwordIn } from "./ui/passwords.js";
export { emptyState, errorState } from "./ui/states.js";
export { newsLine, notice, progressBar, redrawing, setProgress, verdict } from "./ui/status.js";
export { toast, toastError } from "./ui/toast.js";
