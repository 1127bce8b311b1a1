import { h } from "../core/dom.js";
import { t } from "../core/language.js";
import { field } from "./controls.js";

/** Fields in which a new password is typed twice. */
export function newPassword(label, { required = true, help } = {}) {
  const input = (name) =>
    h("input", { name, required, type: "password", autocomplete: "new-password" });
  return [field(label, input("password"), help), field(t("The same again"), input("again"))];
}

export function passwordIn({ password, again }) {
  if (password !== again) throw new Error(t("The two passwords differ."));
  return password;
}
