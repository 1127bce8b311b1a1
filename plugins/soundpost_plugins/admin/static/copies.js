// Running a plugin once more, such as for a second share.
import { api, button, field, formDialog, go, h, syncPlugins, t } from "soundpost";
import { pluginPath } from "./switch.js";

const RULE = t("Lower-case letters, digits, - and _. Its songs are listed under this name.");

export function copyButtons({ name, plugin, built_in }) {
  if (built_in) return [];
  return [
    button(t("Add another"), () => addCopy(plugin), { symbol: "plus" }),
    name !== plugin && button(t("Remove"), () => removeCopy(name), { kind: "danger" }),
  ];
}

async function addCopy(plugin) {
  const input = h("input", { name: "alias", required: true, autocapitalize: "none" });
  const fields = [
    h("p", t("It runs beside this one, with settings of its own.")),
    field(t("Name"), input, RULE),
  ];
  const add = ({ alias }) =>
    api.post(`${pluginPath(plugin)}/enable`, undefined, {
      alias: alias.trim().toLowerCase() || " ",
    });
  const copy = await formDialog(t("Add another {plugin}", { plugin }), fields, t("Add"), add);
  if (!copy) return;
  await syncPlugins();
  go(`#/manage${pluginPath(copy.name)}`);
}

async function removeCopy(name) {
  const warning = h(
    "p",
    t("Its settings and sign-ins are forgotten. Its songs stay in the library."),
  );
  const remove = () => api.delete(pluginPath(name));
  if (!(await formDialog(t("Remove {name}?", { name }), warning, t("Remove"), remove, "danger")))
    return;
  await syncPlugins();
  go("#/manage/plugins");
}
