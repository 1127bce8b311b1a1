import { api, field, formDialog, h, showMarks, t } from "soundpost";

const stars = (count) => t("{count} star|{count} stars", { count });
const RATINGS = [t("No rating"), ...[1, 2, 3, 4, 5].map(stars)];

/** For the menu of the songs that are selected. */
export function selectionItems({ ids }) {
  async function mark(change, shown) {
    showMarks("song", (await api.put("/marks/song", { ids, ...change })).ids, shown);
  }
  function rate() {
    const options = RATINGS.map((name, value) => h("option", { value }, name));
    const choice = field(t("Rating"), h("select", { name: "rating", value: 5 }, options));
    const submit = ({ rating }) => mark({ rating: Number(rating) }, { rating: Number(rating) });
    return formDialog(t("Rate these songs"), choice, t("Rate"), submit);
  }
  return [
    [
      t("Add to Favorites"),
      () => mark({ starred: true }, { starred_at: new Date().toISOString() }),
    ],
    [t("Remove from Favorites"), () => mark({ starred: false }, { starred_at: null })],
    [t("Rate"), rate],
  ];
}
