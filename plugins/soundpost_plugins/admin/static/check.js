// The result of a plugin's own check, with the buttons that suit it.
import { api, fill, fromServer, h, newsLine, notice, redrawing, t, verdict } from "soundpost";
import { pluginButton } from "./actions.js";

const UNCHECKED = { state: "unchecked", findings: [], actions: [] };
const TONES = { ok: "good", warning: "caution", error: "bad" };
const PASSES = { ok: ["good", t("It works")], warning: ["caution", t("See the warning")] };
const TROUBLES = {
  needs_settings: ["caution", t("Needs settings")],
  needs_sign_in: ["caution", t("Needs sign-in")],
  error: ["bad", t("Not working")],
};

// What may pass by itself. A refused sign-in is not tried again, which could lock the account.
const PASSING = ["warning", "error"];
const FIRST_PAUSE = 3000;

export const troubleOf = ({ state }) => TROUBLES[state] && verdict(...TROUBLES[state]);

export async function runCheck(path, signal) {
  try {
    return await api.get(`${path}/panel`, {}, signal);
  } catch (error) {
    if (error.code === "plugin_off" || error.status === 404) return UNCHECKED;
    throw error;
  }
}

/** `run()` checks anew and shows the result, and `afterSaving` is for a `settingsForm`. */
export function pluginCheck(path, signal, onChecked) {
  const element = newsLine();
  element.classList.add("admin-check");
  const brief = h("span");
  let latest;
  let timer;
  let isPassing = false;
  const again = (pause) => document.hidden || run(pause).catch(() => {});
  document.addEventListener("visibilitychange", () => isPassing && again(), { signal });
  signal.addEventListener("abort", () => clearTimeout(timer));

  const show = redrawing(element, ({ state, findings, actions }) => {
    const recheck = async () => (await run()).state;
    const buttons = actions.map((action) => pluginButton(action, state, recheck));
    return [
      findings.map(({ level, message }) => notice(TONES[level], fromServer(message))),
      buttons.length > 0 && h(".actions", buttons),
    ];
  });

  /** The pauses grow, as a check may ask an outside service. */
  async function run(pause = FIRST_PAUSE) {
    clearTimeout(timer);
    const mine = runCheck(path, signal);
    latest = mine;
    const result = await mine;
    if (mine === latest) {
      show(result); // and not the slow answer about the settings as they were before
      fill(brief, troubleOf(result) ?? (PASSES[result.state] && verdict(...PASSES[result.state])));
      onChecked(result);
      isPassing = PASSING.includes(result.state);
      if (isPassing) timer = setTimeout(again, pause, pause * 1.5);
    }
    return result;
  }

  async function afterSaving() {
    const result = await run();
    if (TROUBLES[result.state]) element.scrollIntoView({ block: "center" });
    return result.state !== "unchecked" && brief;
  }

  return { element, run, afterSaving };
}
