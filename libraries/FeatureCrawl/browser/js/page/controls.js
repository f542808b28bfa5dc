// Describing the controls and forms of a page for Python.

// The part of a button that is pressed with it is no control of its own.
function isPartOfAnother(element) {
  const outer = closest(
    parentOf(element),
    'button, a[href], summary, label, [role=button], [role=tab], [role=option], [role^=menuitem]',
  );
  return Boolean(outer) && !element.matches(`${PRESSED}, input, select`);
}

// Where the mouse goes. The middle of a row or a card may be another control.
function aimAt(element) {
  if (!element.querySelector(`${PRESSED}, input`) && !element.matches('tr, [role=row]')) return element;
  return (
    [...textNodes(element)].find(
      (node) => shown(parentOf(node)) && !contains(element, parentOf(closest(node, PRESSED) ?? document.body)),
    ) ?? element
  );
}

// What to press to get back from a tab: the one that was chosen before.
function wayBack(element) {
  const listOf = (one) => closest(one, '[role=tablist]');
  const strip = listOf(element) ?? parentOf(parentOf(element));
  const isBeside = (one) => !contains(one, element) && listOf(one) === listOf(element) && hasSize(one);
  const chosen = strip && [...strip.querySelectorAll(CHOSEN)].find(isBeside);
  const twin = chosen && [chosen, ...chosen.children].find((one) => one.tagName === element.tagName);
  return twin && !destination(twin) ? handle(twin) : null;
}

function submitterOf(field) {
  if (field.form) return [...field.form.elements].find((one) => one.type === 'submit');
  const near = [parentOf(field), parentOf(parentOf(field))].flatMap((box) => [
    ...box.querySelectorAll('button, [type=button], [type=submit]'),
  ]);
  return near.find((one) => field.compareDocumentPosition(one) & Node.DOCUMENT_POSITION_FOLLOWING);
}

// A dialog with a question and nothing to fill in asks for a yes.
function isConfirmation(element) {
  const dialog = closest(element, DIALOGS);
  return (
    Boolean(dialog) &&
    (dialog.matches('[role=alertdialog]') ||
      (/[?？]/.test(textOf(dialog).slice(0, 400)) &&
        textOf(dialog).length < 400 &&
        !dialog.querySelector(`${TYPED}, [role=tab]`)))
  );
}

// What its place and its role show to be a tab, a fold, paging, sorting or searching.
function isKnownToRead(element, field, gesture, asks) {
  if (['hover', 'scroll'].includes(gesture)) return true;
  if (asks) return isASearch(field);
  if (gesture !== 'click') return false;
  const opens = 'summary, [aria-expanded], [aria-haspopup], [role=tab], [popovertarget], [aria-sort]';
  const toggles = /^(tab|pill|collapse|dropdown|modal|offcanvas)$/.test(element.dataset.bsToggle ?? element.dataset.toggle ?? '');
  const sorts = closest(element, 'th, [role=columnheader]') && !recordRow(element) && !field.matches('input, select');
  const turns = closest(element, PAGERS) || (wordsOf('next_page', '^', `${SIGNS}$`).test(labelOf(element)) && !element.form && !closest(element, DIALOGS));
  const isATab = wayBack(element) !== null && /tab|nav|pill/i.test(`${describedAs(parentOf(element))} ${describedAs(parentOf(parentOf(element)))}`);
  return Boolean(element.matches(opens) || toggles || sorts || turns || isATab);
}

// It says so, or its form asks the page that it stands on.
function isASearch(field) {
  const searches = wordsOf('searches');
  if (field.matches('[type=search], [role=searchbox]') || closest(field, '[role=search], search')) return true;
  if ([field.name, fieldLabel(field)].some((words) => searches.test(words ?? ''))) return true;
  const action = field.form && URL.parse(field.form.getAttribute('action') ?? '', field.baseURI)?.pathname;
  return Boolean(action) && (action === location.pathname || searches.test(action));
}

function describePressable(element, gesture) {
  const described = describeControl(element);
  const field = element.control ?? element;
  const isField = field.matches('input, select') && !field.matches('[type=button], [type=submit], [type=image]');
  const asks = isField && (gesture === 'ask' || (field.form && onlyAsks(field.form)));
  const sender = asks && submitterOf(field);
  const readsOnly = element.form && onlyAsks(element.form) && !element.matches('[formmethod=post i]');
  const choices = gesture === 'select' ? [...field.options].filter((one) => !one.selected && !one.disabled) : [];
  const language =
    element.matches('[hreflang], [lang]') ||
    PICKS_A_LANGUAGE.test(`${isField ? field.name : ''} ${element.id} ${described.url && new URL(described.url).search}`);
  return {
    ...described,
    ...placed(element, isField ? fieldLabel(field) : described.label),
    url: '',
    target:
      element.getAttribute('hx-get') ??
      element.getAttribute('formaction') ??
      (asks ? field.form?.getAttribute('action') : null) ??
      (described.target || described.url),
    method: readsOnly ? '' : described.method || (element.type === 'submit' && element.form ? 'SUBMIT' : ''),
    confirms: described.confirms || isConfirmation(element),
    gesture,
    handle: handle(isField ? element : aimAt(element)),
    folds: field.matches(FOLDS),
    opens: element.matches(`${ACTS_IN_PLACE}, ${FOLDS}`) || Boolean(closest(element, DIALOGS)),
    back: gesture === 'click' && !isField ? wayBack(element) : null,
    sends: Boolean(asks),
    text: sender ? labelOf(sender) : '',
    options: choices.map((one) => [one.index, tidy(one.text), one.value]),
    language,
    reads: isKnownToRead(element, field, gesture, asks),
    within: panelOf(element),
    nameless: described.nameless && gesture === 'click' && !isKnownToRead(element, field, gesture, asks),
    relabelled: shownBefore.has(element) && (element.matches(`${FOLDS}, [aria-haspopup]`) || contains(element, pressed)),
  };
}

const isOff = (element) =>
  closest(element, ':disabled, [aria-disabled=true], [inert], .disabled') ||
  element.matches('[aria-selected=true][role=tab], [aria-current=page]:not(a)');

// The one button of a form that asks is pressed with its field.
function isSentByItsField(element) {
  const { form } = element;
  if (element.type !== 'submit' || !form || !onlyAsks(form) || submitterOf(element) !== element) return false;
  return [...form.elements].some(
    (one) => one !== element && one.matches('input, select') && hasSize(one) && fieldGestures(one).length,
  );
}

function panelOf(element) {
  const panel = closest(element, `${DIALOGS}, [role=tabpanel], [role=menu], [role=listbox], [popover], details`);
  return panel ? withoutData(tidy(textNodes(panel).next().value?.data), []) : '';
}

// A control of each row is pressed in the first, so a long list is read only so far.
const FIRST_ROWS = 50;
const placeAmongTwins = oncePerNode((holder) => new Map([...holder.children].map((child, place) => [child, place])));
const isInAFurtherRow = oncePerNode((element) => {
  const holder = element.parentElement;
  if (!holder) return false;
  const isLate = holder.childElementCount > MOST_ROWS && placeAmongTwins(holder).get(element) >= FIRST_ROWS;
  return isInAFurtherRow(holder) || (isLate && element.previousElementSibling.localName === element.localName && element.childElementCount > 0);
});

let shownBefore = new WeakMap(); // element → its address, if it is a link
let pressed = null;

probe.controls = (links) => {
  const isNew = (link) => links === 'new' && shown(link) && shownBefore.get(link) !== link.href;
  const items = new Set(
    (links === 'all' ? probe.menuItems() : []).map((item) => closest(handles[item.handle], CLICKABLE) ?? elementOf(item.handle)),
  );
  const controls = [];
  let newLinks = 0;
  for (const element of all('*')) {
    if (element.matches('a, area') && isNew(element) && destination(element)) newLinks += 1;
    if (isInAFurtherRow(element)) continue;
    const gestures = shown(element) ? gesturesOf(element) : [];
    const jumps =
      element.matches('a[href^="#"]') &&
      element.hash?.length > 1 &&
      !element.matches(ACTS_IN_PLACE) &&
      !hears(element, /click/) &&
      shown(document.getElementById(element.hash.slice(1)));
    if (!gestures.length || jumps || !hasSize(element) || isOff(element) || isPartOfAnother(element) || isSentByItsField(element))
      continue;
    controls.push(...gestures.map((gesture) => ({ ...describePressable(element, gesture), menu: items.has(element) })));
  }
  for (const box of all('*').filter(scrollsOn)) {
    controls.push({ gesture: 'scroll', label: 'end of the list', name: 'end of the list', like: 'scroll', handle: handle(box) });
  }
  const forms = all('form').filter((form) => [...form.elements].some((one) => one.matches('input, select, textarea, button') && shown(one)));
  return { controls, newLinks, forms: forms.map((form) => describeForm(form, onlyAsks(form))) };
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
  shownBefore = new WeakMap(
    all('body *')
      .filter(shown)
      .map((one) => [one, one.href]),
  );
  pressed = elementOf(number);
};
const appeared = () =>
  all('body *').filter(
    (one) => !shownBefore.has(one) && shown(one) && (shownBefore.has(parentOf(one)) || parentOf(one) === document.body),
  );
