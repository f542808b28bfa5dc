// A record's page: its components and the inspector beside them.

import { component } from "./components.js";
import { get, guarded, h, post, show } from "./core.js";
import { toolbar } from "./tools.js";

addEventListener("beforeunload", (event) => {
  if (document.querySelector(".component[data-state=unsaved]")) event.preventDefault();
});

export async function drawRecord(id) {
  const { record, fields, tools, mayDelete } = await get("record", { record: id });
  const remove = async () => {
    if (!confirm(`Delete “${record.title}”?`)) return;
    await post("delete", { record: record.id });
    location.assign(`/s/${record.section}`);
  };
  const bar = toolbar(tools, { record: record.id });
  if (record.section === "letters") bar.append(h("a", { href: `/s/letters/${record.id}/sheet` }, "Cover sheet"));
  if (mayDelete) bar.append(h("button", { id: "delete", onclick: remove }, "Delete"));
  const inspector = h(
    "aside",
    { "aria-label": "Inspector" },
    panel("details", "Details", () => details(record)),
    panel("history", "History", () => changes(record, fields)),
  );
  const components = h("div", {}, fields.map((field) => component(record, field)));
  show(record.title, bar, h("div", { class: "record" }, components, inspector));
}

function panel(name, title, load) {
  const body = h("div");
  const fill = guarded(async () => body.replaceChildren(await load()), body);
  const ontoggle = (event) => event.target.open && fill();
  return h("details", { class: "inspector-panel", "data-panel": name, ontoggle }, h("summary", {}, title), body);
}

async function details(record) {
  const { details } = await get("details", { record: record.id });
  return h("p", {}, `Number ${details.id} in ${details.section}. ${details.project}, ${details.status}.`);
}

async function changes(record, fields) {
  const { changes } = await get("history", { record: record.id });
  const item = (change) => {
    const field = fields.find(({ name }) => name === change.field);
    const restore = async () => {
      await post("save", { record: record.id, field: field.name, value: change.old_value, previous: field.value });
      await drawRecord(record.id);
    };
    return h(
      "li",
      {},
      h("strong", {}, change.username),
      ` changed ${field.label} from “${change.old_value}” to “${change.new_value}” at ${change.at}. `,
      field.level === 2 && h("button", { onclick: restore }, "Restore"),
    );
  };
  return changes.length ? h("ol", {}, changes.map(item)) : h("p", {}, "No changes yet.");
}
