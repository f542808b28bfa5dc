// One control for each kind of field. Text is saved when the control loses focus.

import { get, h, post, select } from "./core.js";

const LAZY = ["longtext", "file"];

const typed = (tag, type) => (field, attributes, editor) => {
  const control = h(tag, { ...attributes, type, oninput: () => editor.changed(control.value), onblur: editor.save });
  control.value = field.value;
  return control;
};

const KINDS = {
  text: typed("input", "text"),
  number: typed("input", "number"),
  date: typed("input", "date"),
  longtext: typed("textarea"),
  choice(field, attributes, editor) {
    const choices = field.choices.map((choice) => [choice, choice]);
    return select({ ...attributes, onchange: (event) => editor.set(event.target.value) }, choices, field.value);
  },
  flag(field, attributes, editor) {
    const onchange = (event) => editor.set(event.target.checked ? "1" : "");
    return h("input", { ...attributes, type: "checkbox", checked: Boolean(field.value), onchange });
  },
  // Known flaw: the slider is never disabled. See engineering/known_findings.toml.
  slider(field, { id, name }, editor) {
    const onchange = (event) => editor.set(event.target.value);
    return h("input", { id, name, type: "range", min: 0, max: 5, value: field.value || 0, onchange });
  },
  picker,
  file,
};

export function component(record, field) {
  const status = h("small", { role: "status" });
  const attributes = { id: `field-${field.name}`, name: field.name, disabled: field.level < 2 };
  const box = h(
    "div",
    { class: "component", "data-name": field.name, "data-kind": field.kind, "data-level": field.level },
    h("label", { for: attributes.id }, field.label),
  );
  const mark = (state) => {
    box.dataset.state = state;
    status.textContent = { unsaved: "Not saved yet", saved: "Saved" }[state] ?? "";
  };
  let pending = field.value;
  const editor = {
    record,
    mark,
    changed(value) {
      pending = value;
      mark(value === field.value ? "" : "unsaved");
    },
    async save() {
      const value = pending;
      if (value === field.value) return;
      await post("save", { record: record.id, field: field.name, value, previous: field.value });
      field.value = value;
      mark(value === pending ? "saved" : "unsaved");
    },
    set(value) {
      editor.changed(value);
      return editor.save();
    },
  };
  const draw = () => box.append(KINDS[field.kind](field, attributes, editor), status);
  if (LAZY.includes(field.kind)) whenInView(box, draw);
  else draw();
  return box;
}

function whenInView(element, draw) {
  const observer = new IntersectionObserver((entries) => {
    if (!entries.some((entry) => entry.isIntersecting)) return;
    observer.disconnect();
    draw();
  });
  observer.observe(element);
}

function picker(field, attributes, editor) {
  const list = h("div", { id: `${attributes.id}-options`, role: "listbox", "aria-label": field.label, hidden: true });
  const expand = (open) => {
    list.hidden = !open;
    input.setAttribute("aria-expanded", open);
  };
  const option = ({ id, title }) => {
    const onclick = () => {
      input.value = title;
      expand(false);
      return editor.set(`${id}`);
    };
    return h("button", { role: "option", onclick }, title);
  };
  let latest = 0;
  const offer = async (q) => {
    const turn = ++latest;
    const { options } = await get("options", { section: editor.record.section, q });
    if (turn !== latest) return;
    list.replaceChildren(...options.map(option));
    expand(options.length > 0);
  };
  const input = h("input", {
    ...attributes,
    value: field.shown,
    role: "combobox",
    autocomplete: "off",
    "aria-controls": list.id,
    "aria-expanded": "false",
    onclick: () => offer(""),
    oninput: () => offer(input.value),
    onchange: () => input.value || editor.set(""),
    onkeydown: ({ key }) => (key === "ArrowDown" ? offer("") : key === "Escape" && expand(false)),
  });
  const onfocusout = (event) => event.currentTarget.contains(event.relatedTarget) || expand(false);
  return h("div", { onfocusout }, input, list);
}

function file(field, attributes, editor) {
  const item = ({ id, name }) => h("li", {}, h("a", { href: `/api/media?id=${id}`, download: name }, name));
  const files = h("ul", {}, field.files.map(item));
  const onchange = async ({ target }) => {
    for (const chosen of target.files) {
      const content = btoa(Array.from(new Uint8Array(await chosen.arrayBuffer()), (byte) => String.fromCharCode(byte)).join(""));
      const { id } = await post("upload", { record: editor.record.id, field: field.name, name: chosen.name, content });
      files.append(item({ id, name: chosen.name }));
      editor.mark("saved");
    }
  };
  return h("div", {}, h("input", { ...attributes, type: "file", onchange }), files);
}
