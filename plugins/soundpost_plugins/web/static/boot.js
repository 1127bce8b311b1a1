// Inlined in the page, ahead of the import map. Only the browser knows the address that a proxy gave
// the server, so the closing slash that relative addresses need is added here: a redirect could loop.
if (!location.pathname.endsWith("/")) {
  const { origin, pathname, search, hash } = location;
  history.replaceState(null, "", `${origin}${pathname}/${search}${hash}`);
}

addEventListener("DOMContentLoaded", () => {
  const { version, styles, modules } = document.documentElement.dataset;
  const address = (name) => new URL(`web/web/${version}/${name}`, location.href).href;
  const link = (rel, name) =>
    new Promise((done) => {
      const properties = { rel, href: address(name), onload: done, onerror: done };
      document.head.append(Object.assign(document.createElement("link"), properties));
    });

  const styled = Promise.all(styles.split(" ").map((name) => link("stylesheet", name)));
  for (const name of modules.split(" ")) link("modulepreload", name);
  link("icon", "icon.svg");
  // Before the other modules run, since they word their labels as they do.
  const worded = Promise.all(
    ["language", "storage"].map((name) => import(address(`core/${name}.js`))),
  ).then(([{ startLanguage }, { recall }]) =>
    startLanguage((tag) => address(`languages/${tag}.json`), recall("language")),
  );
  Promise.all([styled, worded])
    .then(() => import(address("main.js")))
    .catch((error) => {
      document.body.textContent = `Soundpost could not start: ${error.message}`;
    });
});
