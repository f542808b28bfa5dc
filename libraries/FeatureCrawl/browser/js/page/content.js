// What a page says beyond its surroundings, sorted by how much it proves: a record's values, prose, or mere labels.
const VALUE = 'td, dd, [role=cell], [role=gridcell], tbody th a, output, pre, [contenteditable=true]';
const LABEL = 'h1, h2, h3, h4, h5, h6, th, dt, label, legend, caption, summary, button, option, [role=button], ' +
  '[role=tab], [role=heading], [role=columnheader]';
const TYPED = 'textarea, input:not([type=hidden], [type=submit], [type=button], [type=reset], [type=checkbox], [type=radio], [type=password])';
const PICTURES = 'img, svg, canvas, video, embed, object, iframe, input:not([type=hidden]), select, textarea, button';
const LOADING = wordsOf('loading', `^${SIGNS}`, '.{0,30}$');
const BUSY = '[aria-busy=true], [role=progressbar]:not([aria-valuenow]), progress:not([value]), .spinner, .skeleton';
const MOST_TEXTS = 3000;

const allTexts = () => once('allTexts', () => roots().flatMap((root) => [...textNodes(root.body ?? root)]));
const contentTexts = () => once('contentTexts', () => allTexts().filter((node) => !inSurroundings(node)));

function texts() {
  const found = { values: new Set(), prose: new Set(), labels: new Set(), hidden: new Set() };
  const add = (kind, text) => found[kind].size < MOST_TEXTS && found[kind].add(tidy(text).slice(0, 500));
  for (const node of contentTexts()) {
    const nearest = closest(node, `${VALUE}, ${LABEL}`);
    if (!shown(parentOf(node))) add('hidden', node.data);
    else if (!nearest) add('prose', node.data);
    else add(nearest.matches(VALUE) ? 'values' : 'labels', node.data);
  }
  for (const field of all(TYPED)) {
    if (tidy(field.value) && !inSurroundings(field)) add(shown(field) ? 'values' : 'hidden', field.value);
  }
  return Object.fromEntries(Object.entries(found).map(([kind, set]) => [kind, [...set]]));
}

const isPicture = (element) => hasSize(element) && !inSurroundings(element) && !element.contentDocument && !closest(element, BUSY);

function isBlank() {
  for (const node of contentTexts()) if (shown(parentOf(node)) && !LOADING.test(node.data.trim())) return false;
  return !all(PICTURES).some(isPicture);
}

function isLoading() {
  for (const node of contentTexts()) if (LOADING.test(node.data.trim()) && shown(parentOf(node))) return true;
  return all(BUSY).some(hasSize);
}

function hasEmptyMain() {
  const mains = all('main, [role=main]');
  const empty = (main) => !tidy(main.innerText) && !all(PICTURES, main).some(hasSize) && !all('*', main).some(inner);
  return mains.length > 0 && mains.every(empty);
}

probe.progress = () => (document.readyState === 'loading' || isBlank() || hasEmptyMain() || isLoading() ? 'waiting' : 'drawn');

function signal(selector, within = null) {
  const found = all(selector, within).find((one) => hasSize(one) && (textOf(one) || one.querySelector(PICTURES)));
  return found ? { text: textOf(found).slice(0, 300), handle: handle(found) } : null;
}

// Everything in the page that a user could read out of it.
probe.source = () =>
  [...roots().map((root) => root.documentElement?.outerHTML ?? root.innerHTML), ...all('input, textarea').map((one) => one.value)]
    .join('\n')
    .toWellFormed();
