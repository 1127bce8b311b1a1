import {
  artistRow,
  facts,
  go,
  heading,
  link,
  pagedRoute,
  rows,
  select,
  t,
  tagFields,
} from "soundpost";
import { emptyLibrary } from "./empty.js";
import { composersOrWorks } from "./works.js";

const KINDS = { "": t("All artists"), album: t("Album artists") };
export async function artistsView({ query, signal }) {
  const roles = (await tagFields()).filter(({ name, is_role }) => is_role && name !== "artist");
  const plural = ({ name, label }) => [
    name,
    t("{role}s##a role's plural, as in Composers", { role: label }),
  ];
  const kinds = { ...KINDS, ...Object.fromEntries(roles.map(plural)) };
  const filter = { keyword: query.q, role: query.only === "album" ? "album_artist" : query.only };
  const artists = await pagedRoute("/artists", "artists", filter, signal);
  if (!artists.total && !query.q && !query.only) return emptyLibrary(signal);
  const choose = (only) => go(link("/artists", { ...query, only }), { replace: true });
  const note = facts(
    t("{count} artist|{count} artists", { count: artists.total }),
    query.q && `“${query.q}”`,
  );
  return [
    heading(t("Artists"), note, select(t("Show"), kinds, query.only ?? "", choose)),
    rows(artists, artistRow, t("Artists"), signal),
  ];
}

export async function composersView({ signal }) {
  const composers = await pagedRoute("/artists", "artists", { role: "composer" }, signal);
  return composersOrWorks("composer", composers, artistRow, signal);
}
