// The place in an episode is its bookmark, which the player and Subsonic apps go on from.
import { duration, placeKeeper, position, request, showMarks } from "soundpost";

const ALMOST_OVER = 3;

/** Where the player is, or nothing at the end, which needs no bookmark. */
export const place = () =>
  duration() && position() > duration() - ALMOST_OVER ? undefined : position();

function send({ id }, at) {
  showMarks("song", [id], { position: at });
  return at === undefined
    ? request("DELETE", `/bookmarks/${id}?keep_note=true`, { keepalive: true })
    : request("PUT", `/bookmarks/${id}`, { body: { position: at }, keepalive: true });
}

export const { save, start: keepPlaces } = placeKeeper({
  suits: ({ kind }) => kind === "episode" && position() >= 1,
  place,
  send,
});
