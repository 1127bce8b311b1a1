import {
  api,
  button,
  fromServer,
  h,
  inList,
  me,
  panel,
  panelRow,
  panelRows,
  refresh,
  t,
  visitProvider,
} from "soundpost";

export default function (page) {
  page.section("account", singleSignOnPanel, { order: 20 });
}

async function singleSignOnPanel({ signal }) {
  const [{ names }, { provider, proxy_user }] = await Promise.all([
    api.get("/me/sso", {}, signal),
    api.get("/sso", {}, signal),
  ]);
  const disconnect = () => api.delete("/me/sso").then(refresh);
  const connectProxy = () => api.post("/me/sso", {}).then(refresh);
  const buttons = names.length
    ? [me.has_password && button(t("Disconnect"), disconnect)]
    : [
        provider && button(t("Connect {name}", { name: fromServer(provider) }), visitProvider),
        proxy_user && button(t("Connect {name}", { name: proxy_user }), connectProxy),
      ];
  if (!(names.length || provider || proxy_user)) return null;
  const state = names.length
    ? t("{name} signs in to this account.", { name: inList(names, { type: "disjunction" }) })
    : t("Connect this account, and you can sign in without its password.");
  return panel(
    { title: t("Single sign-on") },
    panelRows([panelRow(h("p", state), buttons.filter(Boolean))]),
  );
}
