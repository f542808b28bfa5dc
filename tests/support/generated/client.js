// Draws a generated application's pages from its API, as pages.py does on the server. LAYOUT is set before it.
const { pages, words } = LAYOUT;
const fill = (template, values) => template.replace(/\{(\w+)\}/g, (whole, name) => values[name] ?? whole);
let me;

function match(address) {
  const [path, query] = address.split("?");
  const asked = Object.fromEntries(new URLSearchParams(query));
  for (const [page, spec] of Object.entries(pages)) {
    const [ownPath, ownQuery] = spec.address.split("?");
    const found = path.match(`^${ownPath.replace(/\{(\w+)\}/g, "(?<$1>[^/]+)")}$`);
    const fits = [...new URLSearchParams(ownQuery)].every(([name, value]) => value[0] === "{" || asked[name] === value);
    if (found && fits) return [page, { ...asked, ...found.groups }];
  }
  return [address === "/" ? "home" : "", {}];
}

async function call(page, values) {
  const [method, address, body] = pages[page].call.map((text) => fill(text, { page: 1, ...values }));
  const headers = body ? { "content-type": "application/json" } : {};
  if (LAYOUT.tenants && me) headers["x-tenant"] = me.tenant;
  const answer = await fetch(address, { method, headers, body: body || undefined });
  if (answer.status === 401) location.href = "/login";
  if (!answer.ok) return null;
  const json = await answer.json();
  return json.error || json.errors ? null : (json.result ?? json.data?.[page] ?? json);
}

function content(page, data, link) {
  const spec = pages[page];
  const parts = [`<h1>${words[page]}</h1>`, page === "home" ? `<p>${words.welcome}</p>` : ""];
  const names = ["name", "amount", "agent", "margin"].filter((name) => name in data);
  const shown = names.map((name) => ({ label: words[name], value: data[name] }));
  const each = (template) => shown.map((field) => fill(template, field)).join("");
  if (page === "edit") {
    parts.push(`<form method="post">${each('<p><label>{label} <input value="{value}"></label></p>')}</form>`);
  } else if (shown.length) {
    parts.push(fill(LAYOUT.fields[0], { rows: each(LAYOUT.fields[1]) }));
  }
  if (data.items) {
    const nameOf = (item) => (spec.opens ? link(spec.opens, item.name, { [spec.opens]: item.id }) : item.name);
    const rows = data.items.map((item) => fill(LAYOUT.list[1], { ...item, name: nameOf(item) }));
    parts.push(fill(LAYOUT.list[0], { ...words, rows: rows.join("") }));
  }
  if (data.nextPage) {
    parts.push(`<p>${link(page, words.next, {}, `${spec.address.includes("?") ? "&" : "?"}page=${data.nextPage}`)}</p>`);
  }
  for (const [name, right] of Object.entries(spec.links)) {
    if (!right || me.rights.includes(right)) parts.push(`<p>${link(name, words[name])}</p>`);
  }
  return parts.join("") + (data.servedAt ? `<p>${data.servedAt}</p>` : "");
}

async function draw() {
  me ??= await call("me", {});
  if (!me) return void (location.href = "/login");
  const [page, values] = match(location.pathname + location.search + location.hash);
  const data = page === "home" ? {} : page ? await call(page, values) : null;
  if (!data && LAYOUT.refusedGoesHome) {
    history.replaceState(null, "", pages.home.address);
    return draw();
  }
  const link = (target, label, more = {}, ending = "") =>
    `<a href="${(fill(pages[target].address, { ...values, ...more }) + ending).replaceAll("&", "&amp;")}">${label}</a>`;
  const sections = ["home", "orders", "stock", ...(me.rights.includes("reports") ? ["reports"] : [])];
  document.getElementById("app").innerHTML = fill(LAYOUT.frame, {
    menu: sections.map((section) => link(section, words[section])).join(" "),
    content: data ? content(page, data, link) : `<h1>${words.refused}</h1>`,
    footer: words.footer,
  });
}

addEventListener("hashchange", draw);
draw();
