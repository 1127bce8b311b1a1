import { fromServer, t } from "./language.js";

export const API = "/api/v1";

/** Where this browser reaches the server, without a closing slash. */
export const serverAddress = () => new URL(".", location.href).href.slice(0, -1);

export class ApiError extends Error {
  name = "ApiError";

  /** `status` is 0 if the server did not answer. `plugin` comes with the code "plugin_off". */
  constructor(status, message, { code = "failed", plugin } = {}) {
    super(message);
    Object.assign(this, { status, code, plugin });
  }
}

/** The full address of an API path, which may start with `/api/v1`, as media addresses do. */
export function address(path, query = {}) {
  const url = new URL(serverAddress() + (path.startsWith(`${API}/`) ? path : API + path));
  for (const [name, value] of Object.entries(query)) {
    if (value !== undefined && value !== null && value !== "") url.searchParams.set(name, value);
  }
  return url.href;
}

/** Send one request, and return its response or throw an `ApiError`. */
export async function send(method, path, { query, body, signal, token, keepalive } = {}) {
  // Not `Authorization`, which a proxy may need for its own login.
  const headers = token ? { "X-Access-Token": token } : {};
  if (path.includes("/sso")) headers["X-Soundpost-Page"] = "1"; // which no other site can send
  const isJson = body !== undefined && !(body instanceof FormData || body instanceof Blob);
  if (isJson) headers["Content-Type"] = "application/json";
  const options = {
    method,
    headers,
    signal,
    keepalive,
    body: isJson ? JSON.stringify(body) : body,
  };
  const response = await fetch(address(path, query), options).catch((error) => {
    throw signal?.aborted
      ? error
      : new ApiError(0, t("The server cannot be reached."), { code: "unreachable" });
  });
  if (response.ok) return response;
  const answer = await response.json().catch(() => null);
  const message =
    fromServer(answer?.error) ?? t("The server answered {status}.", { status: response.status });
  throw new ApiError(response.status, message, answer ?? {});
}
