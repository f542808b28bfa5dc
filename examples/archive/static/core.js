// Elements, API calls and error panels.

export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), guarded(value));
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat().filter(Boolean));
  return element;
}

class ApiError extends Error {
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

async function call(url, options) {
  let answer;
  try {
    answer = await (await fetch(url, options)).json();
  } catch {
    throw new ApiError("unreachable", "The server cannot be reached. Try again in a moment.");
  }
  if (answer.ok) return answer;
  if (answer.error.code === "not_logged_in") {
    location.assign(`/login?next=${encodeURIComponent(location.pathname + location.search)}`);
  }
  throw new ApiError(answer.error.code, answer.error.message);
}

export const get = (name, query = {}) => call(`/api/${name}?${new URLSearchParams(query)}`.replace(/\?$/, ""));

export function post(name, body = {}) {
  const token = document.querySelector("meta[name=csrf-token]")?.content ?? "";
  const headers = { "Content-Type": "application/json", "X-CSRF-Token": token };
  clearErrors();
  return call(`/api/${name}`, { method: "POST", headers, body: JSON.stringify(body) });
}

export const clearErrors = () => document.getElementById("errors").replaceChildren();

// Wraps an action, so that an API error is drawn in `place`. Any other error is a bug, and stays uncaught.
export function guarded(action, place = document.getElementById("errors")) {
  return async (...args) => {
    try {
      await action(...args);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const refused = ["forbidden", "not_found"].includes(error.code);
      place.replaceChildren(h("p", { class: refused ? "no-access" : "error-panel", role: "alert" }, error.message));
    }
  };
}

export function show(title, ...content) {
  document.title = `${title} · Archive`;
  document.getElementById("view").replaceChildren(h("h1", {}, title), ...content.filter(Boolean));
}

export function form(attributes, submit, ...content) {
  const onsubmit = (event) => {
    event.preventDefault();
    return submit(Object.fromEntries(new FormData(event.target)), event.target);
  };
  return h("form", { ...attributes, onsubmit }, ...content);
}

export const labelled = (text, control) => h("label", {}, text, control);

export function select(attributes, choices, chosen) {
  const option = ([value, text]) => h("option", { value, selected: String(value) === chosen }, text);
  return h("select", attributes, choices.map(option));
}

export const recordLink = (record, text = record.title) => h("a", { href: `/s/${record.section}/${record.id}` }, text);

export function table(attributes, headers, rows) {
  const row = (cells) => h("tr", {}, cells.map((cell) => h("td", {}, cell)));
  const head = h("thead", {}, h("tr", {}, headers.map((header) => h("th", { scope: "col" }, header))));
  return h("table", attributes, head, h("tbody", {}, rows.map(row)));
}
