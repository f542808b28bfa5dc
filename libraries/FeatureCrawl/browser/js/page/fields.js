// Forms of any kind: their fields, the button that sends them, and filling them in.
const FILLED =
  'input:not([type=hidden], [type=button], [type=submit], [type=reset], [type=image]), select, textarea, ' +
  '[contenteditable]:not([contenteditable=false])';
const SENDERS = 'button, input[type=submit], input[type=image], input[type=button], [role=button]';
const DROPS_DOWN = ':is([role=combobox], [aria-haspopup=listbox]):not([aria-disabled=true], .disabled)';
const LOOKS_MAIN = /primary|positive|\bok\b|approve|confirm|submit|save|danger|default/i;
const LOOKS_LIKE_LEAVING = /cancel|close|dismiss|deny|secondary|reset/i;
const SENDS_A_FORM = wordsOf('sends', '^');
const LEAVES_A_FORM = wordsOf('leaves_a_form', '^(?:[x×✕]|', ')$');
const BAD_NEWS = '[role=alert], [class*=error i], [class*=invalid i], [class*=danger i], [class*=negative i], [class*=warning i]';
const GOOD_NEWS = '[role=status], [class*=success i], [class*=positive i]';

// A box that neither the eye nor the keyboard finds is a trap for robots, or for the browser's autofill.
const isDecoy = (field) =>
  field.matches('input:not([type=checkbox], [type=radio], [type=file]), textarea') &&
  (field.tabIndex < 0 || Boolean(closest(field, '[aria-hidden=true]'))) && !onScreen(field);

probe.forgetDrafts = (typed) => {
  for (const field of all('textarea')) if (!typed.includes(field.value)) field.value = field.defaultValue;
};

// Widgets often hide the real field. They show a box's label, and a drop-down of their own around or after a list.
function dropDownFor(list) {
  const isAlone = all(FILLED, parentOf(list)).every((field) => field === list || field.matches(DROPS_DOWN));
  const box = isAlone ? parentOf(list) : list.nextElementSibling;
  return box && [box, ...all(DROPS_DOWN, box)].find((part) => part !== list && part.matches(DROPS_DOWN) && hasSize(part));
}

// Such a list holds no more than what is chosen: its widget asks the server for the rest.
const searchesFor = (field) => field.matches('select') && [...field.options].every((option) => option.selected || !option.value) && dropDownFor(field);

function hasStandIn(field) {
  const next = field.nextElementSibling;
  if (field.matches('select')) return Boolean(dropDownFor(field));
  return /^(checkbox|radio|file)$/.test(field.type) && [...(field.labels ?? []), next].some((one) => one?.tagName === 'LABEL' && hasSize(one));
}

const fieldShows = (field) => (hasSize(field) && !isDecoy(field)) || hasStandIn(field);

function kindOfField(field) {
  if (field.isContentEditable && !field.matches('input, textarea')) return 'rich';
  if (searchesFor(field)) return 'picker';
  if (field.tagName === 'SELECT') return field.multiple ? 'multiple' : 'select';
  return field.matches('input:is([role=combobox], [aria-autocomplete=list], [aria-haspopup=listbox])') ? 'picker' : field.type;
}

// The text of an error in the smallest box around the field that holds no other field.
function complaintAbout(field) {
  for (let box = parentOf(field); box && all(FILLED, box).every((one) => one === field || (one.name && one.name === field.name)); box = parentOf(box)) {
    const said = all(BAD_NEWS, box).find((one) => hasSize(one) && textOf(one) && !contains(one, field));
    if (said) return textOf(said).slice(0, 200);
    if (/error|invalid/i.test(box.getAttribute('class') ?? '')) return 'it is marked as wrong';
  }
  return field.validationMessage || (field.getAttribute('aria-invalid') === 'true' ? 'it is marked as wrong' : '');
}

function describeField(field, others) {
  const kind = kindOfField(field);
  const group = kind === 'radio' ? others.filter((one) => one.name === field.name && !one.disabled) : [field];
  const choices = kind === 'radio' ? group : [...(field.options ?? (kind === 'checkbox' ? group : []))].filter((one) => !one.disabled);
  const chosen = [...(field.options ?? group)].filter((one) => one.selected || one.checked).map((one) => one.value);
  const typed = kind === 'rich' ? field.innerText.trim() : kind === 'file' ? '' : field.value;
  const attribute = (name) => field.getAttribute(name) ?? '';
  return {
    // An id with digits in it may be made afresh for each page.
    name: attribute('name') || (/\d/.test(field.id) ? '' : field.id) || fieldLabel(field).replace(/\d+/g, '') || kind,
    kind,
    value: (/^(radio|checkbox|select|multiple)$/.test(kind) ? chosen.join('\n') : typed).toWellFormed(),
    label: fieldLabel(field),
    options: choices.map((one) => one.value).slice(0, 500),
    required: field.matches('[required], [aria-required=true]'),
    editable: takesInput(field) && (!hasSize(field) || getComputedStyle(field).pointerEvents !== 'none'),
    low: attribute('min'),
    high: attribute('max'),
    step: attribute('step'),
    shortest: Math.max(field.minLength ?? 0, 0),
    longest: Math.max(field.maxLength ?? 0, 0),
    pattern: attribute('pattern'),
    hint: tidy(['autocomplete', 'inputmode', 'accept', 'placeholder', 'class'].map(attribute).join(' ')),
    complaint: complaintAbout(field),
    handle: handle(searchesFor(field) || field),
  };
}

// Of boxes that share a name, the first stands for all.
function describeFields(fields) {
  const described = new Map();
  for (const field of fields) {
    const one = describeField(field, fields);
    if (!described.has(one.name)) described.set(one.name, one);
  }
  return [...described.values()];
}

function senderIn(area) {
  const looksOf = (one) => `${one.id} ${one.getAttribute('class')} ${one.getAttribute('name')}`;
  const leaves = (one) => LOOKS_LIKE_LEAVING.test(looksOf(one)) || LEAVES_A_FORM.test(labelOf(one)) || one.form?.matches('[method=dialog]') && /cancel/.test(one.value);
  const buttons = all(SENDERS, area).filter((one) => hasSize(one) && !leaves(one) && !inSurroundings(one));
  const isTheOnlyWayOn = buttons.length === 1 && area?.matches(DIALOGS);
  return buttons.find((one) => isTheOnlyWayOn || SENDS_A_FORM.test(labelOf(one))) ?? buttons.findLast((one) => area && LOOKS_MAIN.test(looksOf(one)));
}

function senderOf(form, fields) {
  const submits = all(SENDERS).filter((one) => one.form === form && /^(submit|image)$/.test(one.type) && hasSize(one));
  // A toolbar's buttons may come first. The one that sends follows the fields.
  const follows = (one) => !fields.length || fields[0].compareDocumentPosition(one) & Node.DOCUMENT_POSITION_FOLLOWING;
  const main = senderIn(form);
  if (submits.includes(main) && follows(main)) return main;
  return submits.find(follows) ?? submits[0] ?? main ?? (closest(form, DIALOGS) && senderIn(closest(form, DIALOGS)));
}

function onlySearches(form, fields) {
  if (form.matches('[method=post i]')) return false;
  const searches = (field) => field.type === 'search' || /^(q|query|search)$/.test(field.name);
  return form.matches('[role=search], [method=get i]') || fields.some(searches);
}

const pressable = (element) => ({ ...describeControl(element), handle: handle(element), shown: !element.disabled });

probe.forms = () => {
  const fields = all(FILLED).filter((one) => fieldShows(one) && !inSurroundings(one) && !closest(one, '[role=search]'));
  const formOf = (field) => field.form ?? closest(field, 'form');
  const found = [];
  const add = (kind, area, held, button) => {
    if (!button && !held.length) return;
    const name = `${kind} ${area?.getAttribute('action') ?? ''} ${button ? labelOf(button) : ''}`;
    const twins = found.filter((one) => one.key.startsWith(`${name} #`)).length;
    const inDialog = Boolean(area && closest(area, DIALOGS));
    found.push({ key: `${name} #${twins}`, fields: describeFields(held), button: button ? pressable(button) : null, loose: !button || !area, in_dialog: inDialog, row: button && !held.length ? rowText(button) : '', handle: area && handle(area) });
  };
  const forms = all('form').filter((form) => !inSurroundings(form));
  for (const form of forms) {
    const held = fields.filter((field) => formOf(field) === form);
    // In a form that the browser sends, a field without a name belongs to some widget.
    const named = form.matches('[method=post i]') ? held.filter((field) => field.name || field.isContentEditable) : held;
    if (!onlySearches(form, held)) add('form', form, named, senderOf(form, named));
  }
  const formless = fields.filter((field) => !formOf(field) && field.type !== 'search');
  const dialogs = openDialogs().filter((dialog, _, open) => !open.some((other) => other !== dialog && contains(dialog, other)));
  for (const dialog of dialogs.filter((one) => !found.some(({ button }) => button && contains(one, elementOf(button.handle))))) {
    add('dialog', dialog, formless.filter((field) => contains(dialog, field)), senderIn(dialog));
  }
  const loose = formless.filter((field) => !dialogs.some((dialog) => contains(dialog, field)));
  const sender = loose.length && senderIn(null);
  if (loose.length) add('fields', null, loose, sender && !sender.form && !closest(sender, DIALOGS) ? sender : null);
  return found;
};

// What names the row in which a control stands: its first text beside any button.
function rowText(control) {
  const row = closest(control, ROWS);
  const texts = row?.ownerDocument.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  while (texts?.nextNode()) {
    const text = tidy(texts.currentNode.data);
    if (text && !control.contains(texts.currentNode) && !texts.currentNode.parentElement.closest(SENDERS)) return text.slice(0, 100).toWellFormed();
  }
  return '';
}

probe.drawn = () => {
  const usable = all(`${SENDERS}, a`).filter((control) => hasSize(control) && !inSurroundings(control) && !control.disabled);
  const sendsItsForm = (button) => button.form && /^(submit|image)$/.test(button.type) && !button.hasAttribute('formaction');
  return {
    forms: probe.forms(),
    actions: usable.slice(0, 1000).map((control) => ({ button: pressable(control), row: rowText(control) })),
    parts: all(`${FILLED}, label, ${SENDERS}`).filter((part) => !part.matches(SENDERS) || sendsItsForm(part)).map(handle),
  };
};

probe.notices = () => {
  const said = (selector) => all(selector).filter((one) => hasSize(one) && textOf(one) && !one.matches(`${SENDERS}, a, ${FILLED}`) && !one.querySelector(FILLED));
  const good = said(GOOD_NEWS);
  const bad = said([BAD_NEWS, look.errorPanel, look.refusal].filter(Boolean).join(', ')).filter((one) => !good.includes(one));
  const texts = (found) => [...new Set(found.map((one) => textOf(one).slice(0, 200)))];
  return { bad: texts(bad), good: texts(good) };
};

// As a user would: enter the field, change it, and leave. `file` is {name, type, content}, in base64.
probe.fill = (number, value, file) => {
  const field = elementOf(number);
  if (!field || !takesInput(field)) return false;
  field.focus();
  const kind = kindOfField(field);
  if (kind === 'checkbox') {
    if (field.checked !== Boolean(value)) field.click();
  } else if (kind === 'radio') {
    all('input[type=radio]').find((one) => one.form === field.form && one.name === field.name && one.value === value)?.click();
  } else if (kind === 'rich') {
    field.ownerDocument.getSelection().selectAllChildren(field);
    field.ownerDocument.execCommand('insertText', false, value);
  } else {
    if (file) {
      const chosen = new DataTransfer();
      chosen.items.add(new File([Uint8Array.from(atob(file.content), (byte) => byte.charCodeAt(0))], file.name, { type: file.type }));
      field.files = chosen.files;
    } else field.value = value;
    for (const name of ['input', 'change']) field.dispatchEvent(new Event(name, { bubbles: true, composed: true }));
  }
  field.blur();
  return true;
};

// The first choice of an open picker that is not the one which it shows.
probe.choice = (shows) => {
  const option = all('[role=option]:not([aria-disabled=true])').find((one) => hasSize(one) && textOf(one) && textOf(one) !== shows);
  return option ? handle(option) : null;
};
