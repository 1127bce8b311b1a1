import { fill, h } from "../core/dom.js";
import { t } from "../core/language.js";
import { me, syncMe } from "../core/me.js";
import { partsChanged } from "../core/parts.js";
import { navigated, refresh } from "../core/router.js";
import { signOut } from "../core/session.js";
import { playerBar } from "../player/bar.js";
import { startPlayer } from "../player/commands.js";
import { offer, startHandover } from "../player/handover.js";
import { connectMediaSession } from "../player/media-session.js";
import { syncPlugins } from "../plugins/loader.js";
import { pageFor } from "../plugins/page.js";
import { menuItems } from "../plugins/slots.js";
import { iconButton } from "../ui/controls.js";
import { openMenu } from "../ui/menu.js";
import { toasts } from "../ui/toast.js";
import { keepFocus, skips } from "./focus.js";
import { showLanguages } from "./language-choice.js";
import { navigation } from "./navigation.js";
import { outlet } from "./outlet.js";
import { ownParts } from "./own-parts.js";
import { searchBox } from "./search-box.js";
import { onShortcut, showShortcuts } from "./shortcuts.js";
import { applyTheme, currentTheme, THEMES } from "./theme.js";

export async function showFrame() {
  ownParts(pageFor("web", new AbortController().signal));
  await syncPlugins();
  // A plugin may have been switched elsewhere meanwhile, or a role changed.
  for (const sync of [syncPlugins, followRole]) {
    document.addEventListener("visibilitychange", () => document.hidden || sync());
  }
  const top = h("header.top", searchBox(), accountButton());
  const frame = h(".frame", skips(), navigation(), top, outlet(), offer, playerBar());
  fill(document.body, frame, toasts);
  keepFocus();
  addEventListener("keydown", onShortcut);
  connectMediaSession();
  refresh();
  navigated.listen(followRole);
  startPlayer().finally(startHandover);
}

/** Without a reload, which would stop the music. */
async function followRole() {
  if (!(await syncMe())) return;
  partsChanged.tell("navigation");
  refresh();
}

function accountButton() {
  const themes = () =>
    Object.entries(THEMES).map(([theme, name]) => [
      theme === currentTheme() ? `${name} ✓` : name,
      () => applyTheme(theme),
    ]);
  const element = iconButton("account", t("Appearance and account"), () =>
    openMenu(element, [
      ...themes(),
      "-",
      [t("Language"), showLanguages],
      ...menuItems("account", me),
      [t("Keyboard shortcuts"), showShortcuts],
      [t("Sign out"), signOut],
    ]),
  );
  return element;
}
