import { albumTile, api, h, link, section, t } from "soundpost";

export async function recentlyAdded({ signal }) {
  const { albums } = await api.get(
    "/albums",
    { sort: "added_at", order: "desc", limit: 6 },
    signal,
  );
  const more = h("a.muted", { href: link("/albums", { sort: "added_at" }) }, t("See all"));
  return (
    albums.length > 0 && section(t("Recently added"), h(".shelf", albums.map(albumTile)), more)
  );
}
