import { api, formDialog, fromServer, h, notice, syncPlugins, t, verdict } from "soundpost";

const VITAL = {
  auth: t("Nobody can sign in, and every player loses its access, this one included."),
  admin: t("Plugins and settings can no longer be changed from here."),
  web: t("This page stops being served, and is gone once you reload it."),
};

export const pluginPath = (name) => `/plugins/${encodeURIComponent(name)}`;

export function pluginState({ enabled, running }) {
  if (!enabled) return verdict("plain", t("Off"));
  return running ? verdict("good", t("Running")) : verdict("bad", t("Not running"));
}

export const pluginError = ({ error }) => error && notice("bad", fromServer(error));

/** `onSwitched` is given the plugin as it then is. */
export function pluginSwitch({ name, enabled }, onSwitched) {
  const element = h("button.switch", {
    type: "button",
    role: "switch",
    "aria-label": name,
    "aria-checked": String(enabled),
    onclick,
  });
  async function onclick() {
    if (element.ariaBusy) return;
    const isOn = element.ariaChecked === "true";
    if (isOn && Object.hasOwn(VITAL, name) && !(await isWarned(name))) return;
    element.ariaBusy = "true";
    try {
      const plugin = await api.post(`${pluginPath(name)}/${isOn ? "disable" : "enable"}`);
      element.ariaChecked = String(plugin.enabled);
      onSwitched(plugin);
      await syncPlugins();
    } finally {
      element.ariaBusy = null;
    }
  }
  return element;
}

function isWarned(name) {
  const command = h("code", `soundpost plugins enable ${name}`);
  const way = h("p", t("To bring it back, run {command}", { command }));
  const warning = [h("p", VITAL[name]), way];
  return formDialog(
    t("Switch {name} off?", { name }),
    warning,
    t("Switch it off"),
    () => true,
    "danger",
  );
}
