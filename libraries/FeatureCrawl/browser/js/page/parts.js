// The parts of an edit page: components, pickers, inspector panels and tools.
const INPUTS = 'input:not([type=hidden], [type=button], [type=submit], [type=search]), select, textarea, [contenteditable]:not([contenteditable=false])';
const PICKERS = '[role=combobox], [aria-autocomplete], [aria-haspopup=listbox], input[list]';

const takesInput = (field) => !field.matches(':disabled, [readonly], [aria-disabled=true], [aria-readonly=true]') && !closest(field, '[inert]');

// Frameworks often name a field's wrapper by a class, as in "field-title".
const nameByClass = (element) => [...element.classList].map((name) => name.match(/^field-(.+)/)?.[1]).find(Boolean);

probe.components = ({ selector, name, kind, level, error }) =>
  all(selector).filter(shown).map((element) => {
    const fields = element.matches(INPUTS) ? [element] : all(INPUTS, element);
    const enabled = fields.some((field) => takesInput(field) && shown(field));
    const written = element.getAttribute(level);
    const body = [...textNodes(element)].some((node) => shown(parentOf(node)) && !closest(node, 'label, legend') && !LOADING.test(node.data.trim()));
    return {
      name: element.getAttribute(name) ?? nameByClass(element) ?? (fields[0]?.name || labelOf(element.querySelector('label') ?? element)),
      kind: element.getAttribute(kind) ?? fields[0]?.type ?? 'text',
      level: /^[012]$/.test(written) ? Number(written) : null,
      enabled,
      // A read-only field with no value still draws a box for it.
      drawn: body || fields.some(shown) || all('*', element).some((one) => !closest(one, 'label, legend') && !textOf(one) && hasSize(one)),
      error: signal(error ?? look.errorPanel, element)?.text ?? null,
      handle: handle(element),
    };
  });

probe.pickers = (more) =>
  [...new Set([...all(PICKERS), ...all(more)])]
    .filter((one) => hasSize(one) && takesInput(one) && !inSurroundings(one) && one.tagName !== 'SELECT')
    .slice(0, 20)
    .map((one) => ({ handle: handle(one), types: one.matches('input') && !one.value }));

probe.panels = ({ panel, toggle }) =>
  all(panel).filter(shown).map((element) => {
    const opener = element.matches(toggle) ? element : all(toggle, element)[0];
    const filled = [...textNodes(element)].some(
      (node) => shown(parentOf(node)) && !(opener && contains(opener, node)) && !LOADING.test(node.data.trim()),
    );
    return {
      name: labelOf(opener ?? element),
      open: !opener || element.open === true || opener.getAttribute('aria-expanded') === 'true',
      filled: filled || all(PICTURES, element).some((one) => hasSize(one) && !(opener && contains(opener, one))),
      error: signal(look.errorPanel, element)?.text ?? null,
      toggle: opener ? handle(opener) : null,
      handle: handle(element),
    };
  });

probe.tools = ({ selector, name }) =>
  all(selector).filter((one) => hasSize(one) && !one.matches(':disabled')).map((element) => ({
    ...describeControl(element),
    name: element.getAttribute(name) ?? labelOf(element),
    window: element.getAttribute('target') === '_blank',
    handle: handle(element),
  }));

probe.toolDialog = (selector) => {
  const dialog = all(selector).findLast(hasSize);
  if (!dialog) return null;
  const filled = [...textNodes(dialog)].some((node) => shown(parentOf(node)) && !LOADING.test(node.data.trim()));
  return { filled, error: (signal(look.errorPanel, dialog) ?? signal(look.refusal, dialog))?.text ?? null, handle: handle(dialog) };
};
