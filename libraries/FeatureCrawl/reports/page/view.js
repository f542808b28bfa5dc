// The address holds the view, as in #findings?persona=editor&text=orders. Links, Reload and Back all go through it.
const every = (selector, root = document) => [...root.querySelectorAll(selector)];
const controls = every('.filter [name]');
const painters = [];

function currentView() {
  const [, place, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
  return { place, asked: new URLSearchParams(query) };
}

// An empty value takes its name out. The "?" stays, so that the browser does not scroll.
function go(place, changes, replace = false) {
  const { asked } = currentView();
  for (const [name, value] of Object.entries({ id: '', detail: '', row: '', user: '', ...changes })) value ? asked.set(name, value) : asked.delete(name);
  rememberFolds();
  history[replace ? 'replaceState' : 'pushState'](null, '', `#${place}?${asked}`);
  paint();
  rememberFolds();
}

function paint() {
  const { asked } = currentView();
  for (const control of controls) {
    const value = asked.get(control.name) ?? '';
    if (control.type === 'checkbox') control.checked = Boolean(value);
    else if (control.value !== value) {
      // A link may come from the report of another run.
      if (control.options && ![...control.options].some((option) => option.value === value)) control.add(new Option(value));
      control.value = value;
    }
  }
  for (const painter of painters) painter(asked);
}

function hasWords(text, wanted) {
  const lower = text.toLowerCase();
  return (wanted ?? '').toLowerCase().split(/\s+/).every((word) => lower.includes(word));
}

function scrollToPlace() {
  const { place, asked } = currentView();
  if (!asked.has('id') && !asked.has('row')) document.getElementById(place)?.scrollIntoView();
}

let typingIn = null;
for (const control of controls) {
  control.addEventListener('input', () => {
    const value = control.type === 'checkbox' ? (control.checked ? '1' : '') : control.value;
    go(control.closest('section').id, { [control.name]: value }, typingIn === control);
    typingIn = control.type === 'search' ? control : null;
  });
  control.addEventListener('blur', () => (typingIn = null));
}

for (const link of every('nav a[href^="#"]')) {
  link.addEventListener('click', (event) => {
    event.preventDefault();
    go(link.hash.slice(1), {});
    const section = document.querySelector(link.hash);
    section.tabIndex = -1;
    section.focus({ preventScroll: true });
    section.scrollIntoView();
  });
}

// A link to a finding carries the filters, also when it is copied.
function carryFilters(event) {
  const link = event.target.closest?.('a[href^="#findings?"]');
  if (!link) return;
  const own = new URLSearchParams(link.hash.split('?')[1]);
  const { asked } = currentView();
  for (const name of ['row', 'user', 'id', 'detail']) asked.delete(name);
  for (const name of ['id', 'detail']) if (own.has(name)) asked.set(name, own.get(name));
  link.setAttribute('href', `#findings?${asked}`);
}
for (const name of ['pointerover', 'focusin', 'click']) document.addEventListener(name, carryFilters, true);

function arrive() {
  const remembered = history.state;
  typingIn = null;
  paint();
  if (remembered) restoreFolds(remembered);
  else scrollToPlace();
}
addEventListener('popstate', arrive);
addEventListener('DOMContentLoaded', arrive);

let foldedForScreen = [];
addEventListener('beforeprint', () => {
  foldedForScreen = every('details:not([open])');
  for (const each of foldedForScreen) each.open = true;
});
addEventListener('afterprint', () => foldedForScreen.forEach((each) => (each.open = false)));

document.addEventListener('click', async ({ target }) => {
  if (!target.matches('.copy')) return;
  getSelection().selectAllChildren(target.previousElementSibling);
  await navigator.clipboard.writeText(target.previousElementSibling.textContent);
  target.textContent = 'Copied';
});
