import { t } from "../core/language.js";
import { recall, remember } from "../core/storage.js";

export const THEMES = { system: t("Follow the system"), light: t("Light"), dark: t("Dark") };
export const currentTheme = () => recall("theme", "system");

export function applyTheme(theme = currentTheme()) {
  remember("theme", theme);
  document.documentElement.dataset.theme = theme;
}
