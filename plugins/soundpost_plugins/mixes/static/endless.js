// Adds songs when the last one of the queue begins, so that the next can be fetched in time.
import {
  api,
  checkbox,
  checkField,
  enqueue,
  next,
  player,
  queue,
  recall,
  remember,
  t,
  toastError,
} from "soundpost";

const HEEDED = 500;
let isOn = recall("mixes:endless", false);
let askedFor = null;
let adding = null;

const isAtTheEnd = () => queue.repeat === "off" && queue.index === queue.ids.length - 1;
const isWanted = () => isOn && isAtTheEnd() && (player.song?.kind ?? "music") === "music";

/** Resolves to whether it has added any. */
function extend() {
  if (askedFor === queue.ids) return adding;
  const ids = queue.ids;
  askedFor = ids;
  adding = api.post("/mix/next", { song_ids: ids.slice(-HEEDED) }).then(({ songs }) => {
    if (!isOn || queue.ids !== ids || !songs.length) return false;
    const more = songs.map((song) => song.id);
    enqueue(more, { isQuiet: true });
    return true;
  });
  return adding;
}

// A failure here is not shown: it is tried again when the queue runs out.
const prepare = () =>
  player.isPlaying && !player.isWaiting && isWanted() && extend().catch(() => false);

async function goOn() {
  if (!isWanted()) return;
  const index = queue.index;
  const again = () => {
    askedFor = null;
    return extend();
  };
  const isLonger = (await extend().catch(() => false)) || (await again());
  if (isLonger && queue.index === index) await next();
}

export function keepGoing(signal) {
  player.changed.listen(prepare, signal);
  queue.changed.listen(prepare, signal);
  queue.ranOut.listen(() => goOn().catch(toastError), signal);
}

export function endlessSwitch() {
  const onchange = ({ target }) => {
    isOn = target.checked;
    askedFor = null;
    remember("mixes:endless", isOn);
    prepare();
  };
  return checkField(t("Endless"), checkbox({ checked: isOn, onchange }));
}
