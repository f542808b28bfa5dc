// Tools open in a dialog or a window. Each also has a page of its own, /tools/NAME.

import { get, guarded, h, post, show } from "./core.js";

export function toolbar(tools, context) {
  const button = ({ name, title, opens }) => {
    const inWindow = () => void open(`/tools/${name}?${new URLSearchParams(context)}`, "_blank");
    const onclick = opens === "window" ? inWindow : () => inDialog(name, title, context);
    return h("button", { "data-tool": name, onclick }, title);
  };
  return h("div", { class: "row" }, tools.map(button));
}

export async function drawTool(name) {
  const context = Object.fromEntries(new URLSearchParams(location.search));
  const tool = await get("tool", { ...context, tool: name });
  show(tool.title, ...content(name, tool, context, document.getElementById("errors")));
}

async function inDialog(name, title, context) {
  const body = h("div");
  const close = h("button", { onclick: () => dialog.close() }, "Close");
  const dialog = h("dialog", { "aria-label": title, onclose: () => dialog.remove() }, h("h2", {}, title), body, close);
  document.body.append(dialog);
  dialog.showModal();
  const load = async () => body.append(...content(name, await get("tool", { ...context, tool: name }), context, body));
  await guarded(load, body)();
}

function content(name, tool, { section, record }, errors) {
  const copy = async () => {
    const { id } = await post("duplicate", { record });
    const made = await get("details", { record: id });
    location.assign(`/s/${made.details.section}/${id}`);
  };
  const href = `/api/export?${new URLSearchParams({ section })}`;
  return [
    h("p", {}, tool.purpose),
    h("ul", {}, tool.lines.map((line) => h("li", {}, line))),
    name === "export_csv" && section && h("p", {}, h("a", { id: "download", href, download: true }, "Download CSV")),
    tool.mayCopy && h("p", {}, h("button", { id: "copy", onclick: guarded(copy, errors) }, "Make a copy")),
  ].filter(Boolean);
}
