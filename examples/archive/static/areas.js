// The sections that hold no records.

import { form, h, labelled, post, select, show, table } from "./core.js";

function activity({ section, events }) {
  const rows = events.map((event) => [event.at, event.username, event.action, event.title]);
  // Posture debt: this table does not fit a phone.
  show(section.title, table({ class: "activity" }, ["When", "Who", "Did", "Record"], rows));
}

function permissions({ section, profiles, sections }) {
  const status = h("p", { id: "outcome", role: "status" });
  const grant = async (values) => {
    await post("grant", values);
    status.textContent = "The grant is saved.";
  };
  const fields = [
    labelled("Profile", select({ name: "profile" }, profiles.map(({ id, name }) => [id, name]))),
    labelled("Section", select({ name: "section" }, sections.map(({ name, title }) => [name, title]))),
    // Posture debt: this select has no label.
    select({ name: "level" }, [[0, "No access"], [1, "Read only"], [2, "Editable"]]),
    h("button", { id: "grant" }, "Save grant"),
  ];
  show(section.title, form({ class: "stack", onchange: () => status.replaceChildren() }, grant, fields), status);
}

function recovery({ section, records }, redraw) {
  const item = (record) => {
    const onclick = () => post("recover", { record: record.id }).then(redraw);
    return h("li", {}, `${record.title} `, h("button", { onclick }, "Recover"));
  };
  const list = records.length ? h("ul", { id: "bin" }, records.map(item)) : h("p", {}, "The bin is empty.");
  show(section.title, h("p", {}, "Deleted records wait here until someone brings them back."), list);
}

function account({ section, username, theme }) {
  const status = h("p", { id: "outcome", role: "status" });
  const onchange = async ({ target }) => {
    await post("theme", { theme: target.value });
    document.documentElement.dataset.theme = target.value;
  };
  const change = async (values, element) => {
    await post("password", values);
    element.reset();
    status.textContent = "Your password is changed.";
  };
  const secret = (name, autocomplete) => h("input", { name, type: "password", autocomplete, required: true });
  show(
    section.title,
    h("p", {}, `You are logged in as ${username}.`),
    labelled("Theme", select({ id: "theme", onchange }, [["light", "Light"], ["dark", "Dark"]], theme)),
    h("h2", {}, "Password"),
    form(
      { class: "stack" },
      change,
      labelled("Current password", secret("current", "current-password")),
      labelled("New password", secret("new", "new-password")),
      h("button", { id: "change-password" }, "Change password"),
    ),
    status,
  );
}

export const AREAS = { activity, permissions, recovery, account };
