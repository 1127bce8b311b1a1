// The browser's own way to play on a speaker or a television, such as AirPlay or Google Cast.
import { t } from "../core/language.js";
import { iconButton } from "../ui/controls.js";
import { toast } from "../ui/toast.js";
import { audio, decks } from "./decks.js";

const REFUSALS = {
  NotFoundError: t("No device to play on was found."),
  NotSupportedError: t("This browser cannot play this song on another device."),
};

async function choose() {
  try {
    await audio.remote.prompt();
  } catch (error) {
    // That one means that the list of devices was closed.
    if (error.name !== "NotAllowedError") toast(REFUSALS[error.name] ?? error.message);
  }
}

/** A button that shows while the browser knows of a device. */
export function castButton(signal) {
  const element = iconButton("cast", t("Play on another device"), choose);
  const available = new Map();
  const show = () => {
    element.hidden = ![...available.values()].includes(true);
    element.ariaPressed = audio.remote?.state === "connected";
  };
  for (const { remote } of decks.filter((deck) => deck.remote)) {
    const note = (isAvailable) => {
      available.set(remote, isAvailable);
      show();
    };
    remote.watchAvailability(note).then(
      (id) => signal.addEventListener("abort", () => remote.cancelWatchAvailability(id)),
      // Such a browser looks for devices only when it is asked to.
      (error) => note(error.name === "NotSupportedError"),
    );
    for (const name of ["connect", "disconnect"]) remote.addEventListener(name, show, { signal });
  }
  show();
  return element;
}
