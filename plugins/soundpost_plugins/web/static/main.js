import { loadMe } from "./core/me.js";
import { currentPlace, match } from "./core/router.js";
import { isSignedIn, onSessionChange, renewIfOld, revokeEnded } from "./core/session.js";
import { arrive } from "./core/single-sign-on.js";
import { showConnecting, showJoining, showSignIn } from "./shell/doorstep.js";
import { showFrame } from "./shell/frame.js";
import { leave } from "./shell/leaving.js";
import { applyTheme } from "./shell/theme.js";
import { toastError } from "./ui/toast.js";

// Any handler may simply throw: the person is told what went wrong.
addEventListener("unhandledrejection", (event) => {
  if (event.reason?.name === "ApiError" || event.reason?.name === "AbortError") {
    event.preventDefault();
  }
  toastError(event.reason);
});
addEventListener("error", ({ error }) => error && toastError(error));

applyTheme();
const DOORSTEP = { "/join/:token": showJoining, "/connect": showConnecting };
const doorstep = () =>
  Object.entries(DOORSTEP)
    .map(([pattern, view]) => ({ view, params: match(pattern, currentPlace().path) }))
    .find(({ params }) => params);
const beganThere = doorstep();
addEventListener("hashchange", () => (beganThere || doorstep()) && location.reload());

const wasSignedIn = isSignedIn();
let isIn = wasSignedIn;
onSessionChange(() => {
  if (isSignedIn() === isIn) return;
  isIn = isSignedIn();
  return isIn ? location.reload() : leave();
});
revokeEnded();
if (doorstep()) {
  doorstep().view({ ...currentPlace().query, ...doorstep().params });
} else if (wasSignedIn) {
  await renewIfOld();
  await arrive().catch(toastError);
  if (isSignedIn() && (await loadMe())) await showFrame();
  else location.reload();
} else {
  showSignIn();
  await arrive().catch(toastError);
}
