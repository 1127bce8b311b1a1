import { fold, fromServer, h, redrawing, t, verdict } from "soundpost";

/** A scan's warnings and failed files, in lists that stay open or shut as they grow. */
export function scanProblems() {
  const warnings = problemList("caution", (warning) => h("li", fromServer(warning)));
  const failures = problemList("bad", ({ path, reason }) =>
    h("li", h(".path", path), h(".muted", fromServer(reason))),
  );
  function show(scan) {
    const [count, listed] = [scan.failed_files, scan.failures.length];
    const title =
      count > listed
        ? t("{count} files could not be read; the first {listed} are listed", { count, listed })
        : t("{count} file could not be read|{count} files could not be read", { count });
    warnings.show(
      t("{count} warning|{count} warnings", { count: scan.warnings.length }),
      scan.warnings,
    );
    failures.show(title, scan.failures);
  }
  return { show, elements: [warnings.element, failures.element] };
}

function problemList(tone, draw) {
  const [title, list] = [h("span"), h("ul.problems", { tabIndex: 0 })];
  const element = fold(verdict(tone, title), list);
  element.open = true;
  const showEntries = redrawing(list, (entries) => entries.map(draw));
  function show(words, entries) {
    element.hidden = !entries.length;
    title.textContent = list.ariaLabel = words;
    showEntries(entries);
  }
  return { element, show };
}
