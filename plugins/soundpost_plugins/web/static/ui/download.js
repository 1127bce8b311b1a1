import { mediaUrl, request } from "../core/api.js";
import { h } from "../core/dom.js";
import { API } from "../core/http.js";
import { t } from "../core/language.js";

const TIME_TO_SAVE = 60_000;

/** Have the browser save audio. It would not say why that fails, so the start is tried first. */
export async function downloadFile(path) {
  await (await request("GET", path)).body.cancel();
  h("a", { href: mediaUrl(API + path), download: "" }).click();
}

/** Save an export as a file. Resolves to a sentence on its masked addresses, if it has any. */
export async function downloadExport(path, with_secrets) {
  const response = await request("GET", path, { query: { with_secrets } });
  const [, name] = /(?:filename="|UTF-8'')([^"]+)/.exec(
    response.headers.get("Content-Disposition"),
  );
  const href = URL.createObjectURL(await response.blob());
  h("a", { href, download: decodeURIComponent(name) }).click();
  setTimeout(() => URL.revokeObjectURL(href), TIME_TO_SAVE);
  const masked = Number(response.headers.get("X-Masked-Addresses"));
  if (!masked) return "";
  return t(
    "{count} address is masked, and will not play without passwords and keys.|{count} addresses are masked, and will not play without passwords and keys.",
    { count: masked },
  );
}
