import { request } from "../core/api.js";
import { h } from "../core/dom.js";
import { serverAddress } from "../core/http.js";
import { locale, t } from "../core/language.js";
import { button, field } from "./controls.js";

export function copyable(label, value) {
  const input = h("input.path", { readOnly: true, value });
  const copy = button(t("Copy"), async () => {
    input.select();
    // Plain HTTP has no clipboard API.
    if (navigator.clipboard) await navigator.clipboard.writeText(value);
    else if (!document.execCommand("copy")) return;
    copy.textContent = t("Copied");
  });
  copy.setAttribute("aria-label", t("Copy the {name}", { name: label.toLocaleLowerCase(locale) }));
  return h(".copyable", field(label, input), copy);
}

export const appCredentials = ({ username, password }) => [
  copyable(t("Server"), serverAddress()),
  copyable(t("Username"), username),
  copyable(t("Password"), password),
];

/** A QR code of a text, with a warning if it is a link here that a phone could not follow. */
export function qrCode(text) {
  const image = h("img.qr-code", { alt: t("QR code"), width: 200, height: 200 });
  request("POST", "/qr-code", { body: { text } }).then(async (response) => {
    image.src = `data:image/svg+xml,${encodeURIComponent(await response.text())}`;
  });
  const isLocal = /^(localhost|127\.[\d.]+|\[::1\])$/.test(location.hostname);
  const advice = t(
    "Only this computer can reach this address. For a phone, open this page by the server's address on your network.",
  );
  return [image, isLocal && text.startsWith(serverAddress()) && h("p.muted", advice)];
}
