// What a person could press, and with which gesture.
const PRESSED =
  'button, summary, a[href], a[onclick], input:is([type=button], [type=submit], [type=image]), [aria-expanded], [aria-haspopup], ' +
  '[role=button], [role=tab], [role=link], [role^=menuitem], [role=option], [role=treeitem], [role=switch], [role=checkbox], ' +
  '[role=radio], [role=combobox], [aria-sort], [popovertarget], [data-bs-toggle], [data-toggle], [hx-get], [data-hx-get]';
const ACTS_IN_PLACE = '[hx-get], [data-hx-get], [data-bs-toggle], [data-toggle], [aria-controls], [aria-haspopup], [role=tab]';
const FOLDS = 'summary, [aria-expanded], [aria-pressed], [aria-checked], [type=checkbox], [popovertarget]';
const CHOSEN = '[aria-selected=true], [aria-current]:not([aria-current=false]), .active, .selected, .current';
const FIELDS = 'input, select, textarea, option, label, form, [contenteditable]';
const NOT_TO_ASK = 'textarea, [type=password], [type=file], [type=email]';
const PICKS_A_LANGUAGE = /(^|[\W_])(lang|language|locale|setlang)([\W_]|$)/i;

function askWhoListens() {
  const found = new Map();
  const note = (event) => found.set(event.composedPath()[0], new Set(event.detail.split(' ')));
  for (const view of roots().map((root) => root.defaultView).filter(Boolean)) {
    view.addEventListener('featurecrawl-listens', note, true);
    view.dispatchEvent(new Event('featurecrawl-ask'));
    view.removeEventListener('featurecrawl-listens', note, true);
  }
  return found;
}

const hears = (element, kinds) => [...(once('listeners', askWhoListens).get(element) ?? [])].some((kind) => kinds.test(kind));

// Elements on which a style sheet shows something as they are hovered over.
function hoverOpeners() {
  const found = new Set();
  for (const sheet of document.styleSheets) {
    try {
      const showing = [...sheet.cssRules].filter(({ selectorText, style }) => selectorText?.includes(':hover') && (style.display || style.visibility));
      for (const selector of showing.flatMap((rule) => rule.selectorText.split(','))) {
        const [opener, inside] = selector.split(':hover');
        if (inside?.trim() && all(opener + inside).some((one) => !shown(one))) all(opener).forEach((one) => found.add(one));
      }
    } catch {
      // another origin's sheet, or a selector that the split has broken
    }
  }
  return found;
}

const saves = (button) => Boolean(button) && wordsOf('saves').test(labelOf(button));

// A form only reads if it sends a GET. One that a script sends says nothing of that, and must look like a search.
function onlyAsks(form) {
  const method = form.getAttribute('method') ?? (form.matches('[hx-post], [hx-put], [hx-patch], [data-hx-post]') ? 'post' : '');
  if (/^(post|dialog)$/i.test(method) || form.querySelector(NOT_TO_ASK) || saves(form.querySelector('button:not([type=button], [type=reset]), [type=submit]'))) return false;
  return Boolean(method) || form.hasAttribute('action') || all(TYPED, form).filter(shown).length <= 1;
}

const hasHiddenLinks = (element) => [...element.querySelectorAll(PRESSED)].some((one) => !shown(one));
const isTooltip = (element) => closest(element, '[role=tooltip]') || element.getAttributeNames().some((name) => /tooltip|^title$|^datetime$/.test(name));
const hasPointer = (element) => getComputedStyle(element).cursor === 'pointer';

function fieldGestures(field) {
  const reacts = hears(field, /change|input|click|key/);
  const asks = field.form ? onlyAsks(field.form) : true;
  if (field.matches('select')) return field.options.length > 1 && (asks || reacts) ? ['select'] : [];
  if (field.matches('[type=range]')) return asks || reacts ? ['slide'] : [];
  if (field.matches('[type=checkbox], [type=radio]')) return (asks || reacts) && !(field.type === 'radio' && field.checked) ? ['click'] : [];
  if (!field.matches('input') || !/^(text|search)$/.test(field.type)) return [];
  if (field.readOnly) return hears(field, /click|down/) || field.matches(PRESSED) ? ['click'] : [];
  const named = field.matches('[type=search], [role=searchbox]') || closest(field, '[role=search], search');
  if (field.form) return (asks && all(TYPED, field.form).find(shown) === field) || named ? ['ask'] : [];
  const alone = all(TYPED, parentOf(parentOf(field))).filter(shown).length === 1;
  return named || (alone && !field.value && !saves(submitterOf(field))) ? ['ask'] : [];
}

function gesturesOf(element) {
  if (element.matches('html, body')) return [];
  if (element.matches('input:not([type=button], [type=submit], [type=image]), select')) return fieldGestures(element);
  if (element.matches('label')) return element.control && !hasSize(element.control) ? fieldGestures(element.control).filter((one) => one === 'click') : [];
  if (element.matches('[role=slider]')) return ['slide'];
  const marked = element.matches(PRESSED);
  if (element.matches(FIELDS) || (marked && destination(element) && !element.matches(ACTS_IN_PLACE))) return [];
  const inherits = () => hasPointer(parentOf(element));
  const clicked = marked || hears(element, /^click$|(mouse|pointer)up/) || (hasPointer(element) && !inherits());
  const gestures = {
    click: clicked,
    hold: !clicked && hears(element, /(mouse|pointer)down/),
    dblclick: hears(element, /dblclick/),
    contextmenu: hears(element, /contextmenu/),
    hover: (hears(element, /enter|over/) && (hasHiddenLinks(element) || !(clicked || isTooltip(element)))) || once('hovers', hoverOpeners).has(element),
    keys: !clicked && element.tabIndex >= 0 && hears(element, /key/),
    drag: element.getAttribute('draggable') === 'true',
  };
  // What listens for everything is a framework's root, and what holds other controls listens for them.
  const isRoot = Object.values(gestures).filter(Boolean).length >= 3 && hears(element, /submit|change/);
  const holdsMore = () => !marked && element.querySelector(`${PRESSED}, input, select`) && !element.matches('tr, [role=row], th, [draggable=true]');
  const isSmall = () => element.querySelectorAll(`${PRESSED}, input, select`).length <= 2 && !element.querySelector('select');
  const onlyWraps = () => !recordRow(element) && element.querySelector(PRESSED)?.contains(textNodes(element).next().value) && shown(element.querySelector(PRESSED));
  const itsOwn = (name) => !holdsMore() || (name === 'click' ? hasPointer(element) && !onlyWraps() : isSmall() || (name === 'hover' && hasHiddenLinks(element)));
  return isRoot ? [] : Object.keys(gestures).filter((name) => gestures[name] && itsOwn(name));
}

// The part of a button that is pressed with it is no control of its own.
function isPartOfAnother(element) {
  const outer = closest(parentOf(element), 'button, a[href], summary, label, [role=button], [role=tab], [role=option], [role^=menuitem]');
  return Boolean(outer) && !element.matches(`${PRESSED}, input, select`);
}

// Where the mouse goes. The middle of a row or a card may be another control.
function aimAt(element) {
  if (!element.querySelector(`${PRESSED}, input`) && !element.matches('tr, [role=row]')) return element;
  return [...textNodes(element)].find((node) => shown(parentOf(node)) && !contains(element, parentOf(closest(node, PRESSED) ?? document.body))) ?? element;
}

// What to press to get back from a tab: the one that was chosen before.
function wayBack(element) {
  const strip = closest(element, '[role=tablist]') ?? parentOf(parentOf(element));
  const chosen = strip && [...strip.querySelectorAll(CHOSEN)].find((one) => !contains(one, element) && hasSize(one));
  const twin = chosen && [chosen, ...chosen.children].find((one) => one.tagName === element.tagName);
  return twin && !destination(twin) ? handle(twin) : null;
}

function submitterOf(field) {
  if (field.form) return [...field.form.elements].find((one) => one.type === 'submit');
  const near = [parentOf(field), parentOf(parentOf(field))].flatMap((box) => [...box.querySelectorAll('button, [type=button], [type=submit]')]);
  return near.find((one) => field.compareDocumentPosition(one) & Node.DOCUMENT_POSITION_FOLLOWING);
}

// A dialog with a question and nothing to fill in asks for a yes.
function isConfirmation(element) {
  const dialog = closest(element, DIALOGS);
  return Boolean(dialog) && (dialog.matches('[role=alertdialog]') || (/[?？]/.test(textOf(dialog).slice(0, 400)) && textOf(dialog).length < 400 && !dialog.querySelector(`${TYPED}, [role=tab]`)));
}

function describePressable(element, gesture) {
  const described = describeControl(element);
  const field = element.control ?? element;
  const isField = field.matches('input, select') && !field.matches('[type=button], [type=submit], [type=image]');
  const asks = isField && (gesture === 'ask' || (field.form && onlyAsks(field.form)));
  const sender = asks && submitterOf(field);
  const readsOnly = element.form && onlyAsks(element.form) && !element.matches('[formmethod=post i]');
  const choices = gesture === 'select' ? [...field.options].filter((one) => !one.selected && !one.disabled) : [];
  const language = element.matches('[hreflang], [lang]') || PICKS_A_LANGUAGE.test(`${isField ? field.name : ''} ${element.id} ${described.url && new URL(described.url).search}`);
  return {
    ...described,
    ...placed(element, isField ? fieldLabel(field) : described.label),
    url: gesture === 'link' ? described.url : '',
    target: element.getAttribute('hx-get') ?? element.getAttribute('formaction') ?? (asks ? field.form?.getAttribute('action') : null) ?? (described.target || (gesture === 'link' ? '' : described.url)),
    method: readsOnly ? '' : described.method || (element.type === 'submit' && element.form ? 'SUBMIT' : ''),
    confirms: described.confirms || isConfirmation(element),
    gesture,
    handle: handle(isField ? element : aimAt(element)),
    shown: gesture !== 'link' || shown(element.matches('area') ? parentOf(element.closest('map')) : element),
    folds: field.matches(FOLDS),
    opens: element.matches(`${ACTS_IN_PLACE}, ${FOLDS}`) || Boolean(closest(element, DIALOGS)),
    back: gesture === 'click' && !isField ? wayBack(element) : null,
    sends: Boolean(asks),
    text: sender ? labelOf(sender) : '',
    options: choices.map((one) => [one.index, tidy(one.text), one.value]),
    language,
    within: panelOf(element),
    relabelled: shownBefore.has(element) && (element.matches(`${FOLDS}, [aria-haspopup]`) || contains(element, pressed)),
  };
}

const isOff = (element) => closest(element, ':disabled, [aria-disabled=true], [inert], .disabled') || element.matches('[aria-selected=true][role=tab], [aria-current=page]:not(a)');

// The one button of a form that asks is pressed with its field.
function isSentByItsField(element) {
  const { form } = element;
  if (element.type !== 'submit' || !form || !onlyAsks(form) || submitterOf(element) !== element) return false;
  return [...form.elements].some((one) => one !== element && one.matches('input, select') && hasSize(one) && fieldGestures(one).length);
}

function panelOf(element) {
  const panel = closest(element, `${DIALOGS}, [role=tabpanel], [role=menu], [role=listbox], [popover], details`);
  return panel ? withoutData(tidy(textNodes(panel).next().value?.data), []) : '';
}

let shownBefore = new WeakMap(); // element → its address, if it is a link
let pressed = null;

probe.controls = (links) => {
  const isWanted = (link) => links === 'all' || (links === 'new' && shown(link) && shownBefore.get(link) !== link.href);
  const items = new Set((links === 'all' ? probe.menuItems() : []).map((item) => closest(handles[item.handle], CLICKABLE) ?? elementOf(item.handle)));
  const controls = [];
  for (const element of all('*')) {
    if (element.matches('a, area') && isWanted(element) && destination(element)) controls.push(describePressable(element, 'link'));
    const gestures = shown(element) ? gesturesOf(element) : [];
    const jumps = element.matches('a[href^="#"]') && element.hash?.length > 1 && !element.matches(ACTS_IN_PLACE) && !hears(element, /click/) && shown(document.getElementById(element.hash.slice(1)));
    if (!gestures.length || jumps || !hasSize(element) || isOff(element) || isPartOfAnother(element) || isSentByItsField(element)) continue;
    controls.push(...gestures.map((gesture) => ({ ...describePressable(element, gesture), menu: items.has(element) })));
  }
  for (const box of all('*').filter(scrollsOn)) {
    controls.push({ gesture: 'scroll', label: 'end of the list', name: 'end of the list', like: 'scroll', handle: handle(box) });
  }
  const forms = all('form').filter((form) => [...form.elements].some(shown));
  return { controls, forms: forms.map((form) => describeForm(form, onlyAsks(form))) };
};

function scrollsOn(box) {
  if (!hears(box, /scroll/) && !(hears(document.documentElement, /scroll/) && box.clientHeight > 100)) return false;
  const tall = box.scrollHeight > box.clientHeight + 50 && box.clientHeight > 100 && !inSurroundings(box);
  return tall && (box === document.scrollingElement || /auto|scroll/.test(getComputedStyle(box).overflowY));
}

function describeForm(form, asks) {
  const fields = [...form.elements].filter((one) => one.matches('input, select, textarea') && shown(one));
  const sender = [...form.elements].find((one) => one.type === 'submit');
  const label = (sender && labelOf(sender)) || (fields[0] ? fieldLabel(fields[0]) : 'form');
  const target = form.getAttribute('action') ?? '';
  return { ...placed(form, label), gesture: 'send', target, method: asks ? '' : 'POST', handle: handle(form) };
}

// Notes what shows now, so that `appeared` can tell what a press brought.
probe.noteShown = (number) => {
  shownBefore = new WeakMap(all('body *').filter(shown).map((one) => [one, one.href]));
  pressed = elementOf(number);
};
const appeared = () => all('body *').filter((one) => !shownBefore.has(one) && shown(one) && (shownBefore.has(parentOf(one)) || parentOf(one) === document.body));

probe.choose = (number, index) => {
  const select = elementOf(number);
  if (!select?.options[index]) return false;
  select.selectedIndex = index;
  for (const kind of ['input', 'change']) select.dispatchEvent(new Event(kind, { bubbles: true }));
  return true;
};

// Sends the form of a field. Gives the button to click instead, where there is no form.
probe.send = (number) => {
  const field = elementOf(number)?.control ?? elementOf(number);
  if (field?.form) return void HTMLFormElement.prototype.requestSubmit.call(field.form, submitterOf(field));
  return field && submitterOf(field) ? handle(submitterOf(field)) : null;
};

probe.dropTarget = (number) => {
  const dragged = elementOf(number);
  const target = all('*').find((one) => hears(one, /drop/) && !hears(one, /submit|change/) && !contains(one, dragged) && hasSize(one)) ?? dragged?.nextElementSibling;
  return target ? handle(target) : null;
};

probe.scrollToEnd = (number) => {
  const box = elementOf(number);
  const before = box?.scrollTop;
  box?.scrollTo({ top: box.scrollHeight, behavior: 'instant' });
  return Boolean(box) && box.scrollTop !== before;
};
