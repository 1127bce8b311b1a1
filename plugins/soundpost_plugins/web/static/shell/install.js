// Installing the page as an app.

import { h } from "../core/dom.js";
import { t } from "../core/language.js";

let invitation = null;

addEventListener("beforeinstallprompt", (event) => {
  invitation = event;
});

// Not under the files' version, since a browser looks for updates at the address that it installed.
const address = (name) => `web/web/app/${name}`;
document.head.append(
  // With credentials, for a proxy that has a login of its own.
  h("link", { rel: "manifest", crossOrigin: "use-credentials", href: address("manifest.json") }),
  h("link", { rel: "apple-touch-icon", href: address("icon-512.png") }),
);

function install() {
  const taken = invitation;
  invitation = null; // it works once
  return taken.prompt();
}

/** A menu's item, while the browser offers to install. */
export const installItem = () => invitation && [t("Install as an app"), install];
