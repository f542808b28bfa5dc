// A section's records. The tab, the filters, the order and the page live in the address.

import { form, h, labelled, post, recordLink, select, show, table } from "./core.js";
import { toolbar } from "./tools.js";

export function drawList(data, redraw) {
  const state = Object.fromEntries(new URLSearchParams(location.search));
  const go = (change) => {
    const query = Object.entries({ ...state, page: "", ...change }).filter(([, value]) => value);
    history.pushState(null, "", `${location.pathname}?${new URLSearchParams(query)}`);
    return redraw();
  };
  const tab = (name) => {
    const attributes = { id: `tab-${name || "all"}`, "aria-pressed": `${(state.tab ?? "") === name}` };
    return h("button", { ...attributes, onclick: () => go({ tab: name }) }, name || "all");
  };
  const step = (id, text, page) =>
    h("button", { id, disabled: page < 1 || page > data.pages, onclick: () => go({ page }) }, text);
  const sort = () => go({ sort: state.sort === "title" ? "-title" : "title" });
  const projects = [["", "All projects"], ...data.projects.map(({ id, name }) => [id, name])];
  const focused = document.activeElement.id;
  show(
    data.section.title,
    toolbar(data.tools, { section: data.section.name }),
    data.section.name === "letters" && h("p", {}, h("a", { href: "/feeds/letters", download: "" }, "Feed of new letters")),
    data.mayCreate && creator(data.section.name),
    form(
      { class: "row", role: "search" },
      go,
      labelled("Search", h("input", { id: "search", name: "q", type: "search", value: state.q })),
      labelled("Project", select({ id: "project", name: "project" }, projects, state.project)),
      h("button", { id: "filter" }, "Filter"),
    ),
    h("div", { class: "row tabs", role: "group", "aria-label": "Status" }, ["", ...data.tabs].map(tab)),
    table(
      { class: "records" },
      [h("button", { id: "sort", onclick: sort }, "Title"), "Status", "Project"],
      data.records.map((record) => [recordLink(record), record.status, record.project]),
    ),
    h(
      "div",
      { class: "row" },
      step("previous", "Previous", data.page - 1),
      h("span", { id: "page" }, `Page ${data.page} of ${data.pages}`),
      step("next", "Next", data.page + 1),
      h("span", {}, "Records: ", h("span", { id: "total" }, `${data.total}`)),
    ),
  );
  if (focused) document.getElementById(focused)?.focus();
}

function creator(section) {
  const status = h("span", { id: "created", role: "status" });
  let key;
  const create = async ({ title }) => {
    const { id } = await post("create", { section, title, key });
    status.replaceChildren("Created ", recordLink({ section, id, title }));
  };
  const input = h("input", { id: "new-title", name: "title", required: true, oninput: () => (key = crypto.randomUUID()) });
  const button = h("button", { id: "create" }, "Create");
  return form({ class: "row" }, create, labelled("Title of a new record", input), button, status);
}
