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
  const note = (event) => found.set(event.composedPath()[0], event.detail.split(' '));
  for (const view of roots()
    .map((root) => root.defaultView)
    .filter(Boolean)) {
    view.addEventListener('featurecrawl-listens', note, true);
    view.dispatchEvent(new Event('featurecrawl-ask'));
    view.removeEventListener('featurecrawl-listens', note, true);
  }
  return found;
}

const hears = (element, kinds) => once('listeners', askWhoListens).get(element)?.some((kind) => kinds.test(kind)) ?? false;

const hoverRules = new WeakMap(); // style sheet → [how many rules it had, the selectors that show something on hover]

function showsOnHover(sheet) {
  if (hoverRules.get(sheet)?.[0] !== sheet.cssRules.length) {
    const showing = [...sheet.cssRules].filter((rule) => rule.selectorText?.includes(':hover') && (rule.style.display || rule.style.visibility));
    hoverRules.set(sheet, [sheet.cssRules.length, showing.flatMap((rule) => rule.selectorText.split(','))]);
  }
  return hoverRules.get(sheet)[1];
}

// Elements on which a style sheet shows something as they are hovered over.
function hoverOpeners() {
  const found = new Set();
  for (const sheet of document.styleSheets) {
    try {
      for (const selector of showsOnHover(sheet)) {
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
  if (
    /^(post|dialog)$/i.test(method) ||
    form.querySelector(NOT_TO_ASK) ||
    saves(form.querySelector('button:not([type=button], [type=reset]), [type=submit]'))
  )
    return false;
  return Boolean(method) || form.hasAttribute('action') || all(TYPED, form).filter(shown).length <= 1;
}

const hasHiddenLinks = (element) => [...element.querySelectorAll(PRESSED)].some((one) => !shown(one));
const isTooltip = (element) =>
  closest(element, '[role=tooltip]') || element.getAttributeNames().some((name) => /tooltip|^title$|^datetime$/.test(name));
const hasPointer = oncePerNode((element) => getComputedStyle(element).cursor === 'pointer');

function fieldGestures(field) {
  const reacts = hears(field, /change|input|click|key/);
  const asks = field.form ? onlyAsks(field.form) : true;
  if (field.matches('select')) return field.options.length > 1 && (asks || reacts) ? ['select'] : [];
  if (field.matches('[type=range]')) return asks || reacts ? ['slide'] : [];
  if (field.matches('[type=checkbox], [type=radio]'))
    return (asks || reacts) && !(field.type === 'radio' && field.checked) ? ['click'] : [];
  if (!field.matches('input') || !/^(text|search)$/.test(field.type)) return [];
  if (field.readOnly) return hears(field, /click|down/) || field.matches(PRESSED) ? ['click'] : [];
  const named = field.matches('[type=search], [role=searchbox]') || closest(field, '[role=search], search');
  if (field.form) return (asks && all(TYPED, field.form).find(shown) === field) || named ? ['ask'] : [];
  const alone = all(TYPED, parentOf(parentOf(field))).filter(shown).length === 1;
  return named || (alone && !field.value && !saves(submitterOf(field))) ? ['ask'] : [];
}

// A row's record, a tab with an address and a link of the menu are pages, whoever listens.
const isCompletedByScript = (link) =>
  isScripted(link) && !inSurroundings(link) && !closest(link, `${PAGERS}, thead`) && !wayBack(link) && !parentOf(link).querySelector(CHOSEN);

function gesturesOf(element) {
  if (element.matches('html, body')) return [];
  if (element.matches('input:not([type=button], [type=submit], [type=image]), select')) return fieldGestures(element);
  if (element.matches('label'))
    return element.control && !hasSize(element.control) ? fieldGestures(element.control).filter((one) => one === 'click') : [];
  if (element.matches('[role=slider]')) return ['slide'];
  const marked = element.matches(PRESSED);
  if (element.matches(FIELDS) || (marked && destination(element) && !element.matches(ACTS_IN_PLACE) && !isCompletedByScript(element))) return [];
  const inherits = () => hasPointer(parentOf(element));
  const clicked = marked || hears(element, /^click$|(mouse|pointer)up/) || (hasPointer(element) && !inherits());
  const gestures = {
    click: clicked,
    hold: !clicked && hears(element, /(mouse|pointer)down/),
    dblclick: hears(element, /dblclick/),
    contextmenu: hears(element, /contextmenu/),
    hover:
      (hears(element, /enter|over/) && (hasHiddenLinks(element) || !(clicked || isTooltip(element)))) ||
      once('hovers', hoverOpeners).has(element),
    keys: !clicked && element.tabIndex >= 0 && hears(element, /key/),
    drag: element.getAttribute('draggable') === 'true',
  };
  // What listens for everything is a framework's root, and what holds other controls listens for them.
  const isRoot = Object.values(gestures).filter(Boolean).length >= 3 && hears(element, /submit|change/);
  const holdsMore = () =>
    !marked && element.querySelector(`${PRESSED}, input, select`) && !element.matches('tr, [role=row], th, [draggable=true]');
  const isSmall = () => element.querySelectorAll(`${PRESSED}, input, select`).length <= 2 && !element.querySelector('select');
  const onlyWraps = () =>
    !recordRow(element) &&
    element.querySelector(PRESSED)?.contains(textNodes(element).next().value) &&
    shown(element.querySelector(PRESSED));
  const itsOwn = (name) =>
    !holdsMore() ||
    (name === 'click' ? hasPointer(element) && !onlyWraps() : isSmall() || (name === 'hover' && hasHiddenLinks(element)));
  return isRoot ? [] : Object.keys(gestures).filter((name) => gestures[name] && itsOwn(name));
}
