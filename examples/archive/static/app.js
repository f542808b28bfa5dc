// The frame of every page, and the routes.

import { AREAS } from "./areas.js";
import { clearErrors, get, guarded, h, post, show } from "./core.js";
import { drawRecord } from "./edit.js";
import { drawList } from "./list.js";
import { drawTool } from "./tools.js";

async function drawFrame() {
  const { username, menu } = await get("me");
  const entry = ({ name, title }) => {
    const href = `/s/${name}`;
    return h("li", {}, h("a", { href, "aria-current": location.pathname === href && "page" }, title));
  };
  const group = ([heading, entries]) => h("li", {}, h("span", {}, heading), h("ul", {}, entries.map(entry)));
  const groups = [...Map.groupBy(menu, (section) => section.heading)];
  document.getElementById("menu").replaceChildren(h("ul", {}, groups.map(group)));
  document.getElementById("username").textContent = username;
}

async function drawOverview() {
  const { counts } = await get("counts");
  const tile = ({ name, title, count }) => h("li", { "data-count": name }, h("strong", {}, `${count}`), title);
  show("Overview", h("ul", { class: "counts" }, counts.map(tile)));
}

let latest = 0;

async function drawSection(section) {
  const turn = ++latest;
  const data = await get("section", { ...Object.fromEntries(new URLSearchParams(location.search)), section });
  if (turn !== latest) return;
  clearErrors();
  (data.section.area ? AREAS[section] : drawList)(data, route);
}

const route = guarded(() => {
  const [, kind, name, record] = location.pathname.split("/");
  if (kind === "tools") return drawTool(name);
  if (record) return drawRecord(record);
  return name ? drawSection(name) : drawOverview();
});

async function logOut() {
  await post("logout");
  location.assign("/login");
}

document.getElementById("logout").addEventListener("click", guarded(logOut));
document.getElementById("menu-toggle").addEventListener("click", (event) => {
  event.target.setAttribute("aria-expanded", document.body.classList.toggle("menu-open"));
});
document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault();
  document.getElementById("content").focus();
});
addEventListener("popstate", route);
guarded(drawFrame)();
route();
