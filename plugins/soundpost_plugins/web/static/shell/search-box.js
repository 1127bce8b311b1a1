import { h } from "../core/dom.js";
import { t } from "../core/language.js";
import { currentPlace, go, link, navigated } from "../core/router.js";
import { icon } from "../ui/icons.js";

const TYPING_PAUSE = 140;

export function searchBox() {
  const placeholder = t("Search, or paste a link");
  const input = h("input", {
    type: "search",
    "aria-label": t("Search"),
    placeholder,
    spellcheck: false,
  });
  let timer;
  const search = () => {
    clearTimeout(timer);
    go(link("/search", { q: input.value.trim() }), { replace: currentPlace().path === "/search" });
  };
  const searchSoon = (event) => {
    clearTimeout(timer);
    if (!event.isComposing) timer = setTimeout(search, TYPING_PAUSE);
  };
  for (const name of ["input", "compositionend"]) input.addEventListener(name, searchSoon);
  navigated.listen(({ path, query }, how) => {
    if (how?.isRefresh && input.value) return;
    clearTimeout(timer);
    const keyword = path === "/search" ? (query.q ?? "") : "";
    if (input.value.trim() !== keyword) input.value = keyword;
  });
  const onsubmit = (event) => {
    event.preventDefault();
    search();
    document.querySelector(".view").focus();
  };
  return h("form.search-box", { role: "search", onsubmit }, icon("search"), input);
}
