import { languages, t } from "../core/language.js";
import { recall, remember } from "../core/storage.js";
import { field, select } from "../ui/controls.js";
import { openDialog } from "../ui/dialog.js";

const ownName = (tag) => new Intl.DisplayNames(tag, { type: "language" }).of(tag);

/** The page is loaded again, since scripts word their labels once. */
function choose(tag) {
  remember("language", tag || null);
  location.reload();
}

export function languageChoice() {
  const names = Object.fromEntries(languages.map((tag) => [tag, ownName(tag)]));
  const chosen = recall("language");
  const choices = { "": t("The browser's language"), ...names };
  return select(t("Language"), choices, chosen in names ? chosen : "", choose);
}

export const showLanguages = () =>
  openDialog(t("Language"), () =>
    field(t("Show the page in"), languageChoice(), t("The page is loaded again.")),
  );
