// The probe's view of a page: through open shadow roots and same-origin frames.
// The files of the probe share one scope. `look` holds the config's selectors.
let look = {};
let memo = new Map();

const handles = [];

probe.call = async (name, settings, args) => {
  look = settings;
  memo = new Map();
  return JSON.stringify((await probe[name](...args)) ?? null);
};

// Computed once for each call from outside.
function once(key, compute) {
  if (!memo.has(key)) memo.set(key, compute());
  return memo.get(key);
}

// A list of checks/words.toml as a pattern, between two others.
const wordsOf = (name, before = '', after = '') => new RegExp(before + WORDS[name] + after, 'i');
// Signs and spaces, but no letter or digit of any script.
const SIGNS = '[^0-9A-Za-z\\u00c0-\\u1fff\\u3040-\\ud7ff]*';

const tidy = (text) => (text ?? '').replace(/\s+/g, ' ').trim().toWellFormed();
const parentOf = (node) => node.parentElement ?? node.parentNode?.host ?? node.parentNode?.defaultView?.frameElement ?? null;
const inner = (element) => element.shadowRoot ?? (/^I?FRAME$/.test(element.tagName) ? element.contentDocument : null);

function roots() {
  return once('roots', () => {
    const found = [document];
    for (const root of found) for (const element of root.querySelectorAll('*')) if (inner(element)) found.push(inner(element));
    return found;
  });
}

function all(selector, within = null) {
  if (!selector) return [];
  const nested = roots().slice(1).filter((root) => !within || contains(within, root.host ?? root.defaultView?.frameElement));
  return [within ?? document, ...nested].flatMap((root) => [...root.querySelectorAll(selector)]);
}

function closest(node, selector) {
  for (let at = node?.closest ? node : node && parentOf(node); at; ) {
    const found = at.closest(selector);
    if (found) return found;
    const root = at.getRootNode();
    at = root.nodeType === Node.DOCUMENT_NODE ? root.defaultView?.frameElement : root.nodeType === Node.DOCUMENT_FRAGMENT_NODE && root.host;
  }
  return null;
}

function contains(outer, node) {
  for (let at = node; at; at = parentOf(at)) if (at === outer) return true;
  return false;
}

// The same for a function of one node.
const oncePerNode = (compute) => (node) => {
  const known = once(compute, () => new Map());
  if (!known.has(node)) known.set(node, compute(node));
  return known.get(node);
};

function shown(element) {
  if (!element) return false;
  if (element.checkVisibility({ visibilityProperty: true })) {
    const frame = element.ownerDocument.defaultView?.frameElement;
    return !frame || shown(frame);
  }
  const boxless = element.tagName === 'OPTION' || getComputedStyle(element).display === 'contents';
  return boxless && shown(parentOf(element));
}

function hasSize(element) {
  if (!shown(element)) return false;
  const { width, height } = element.getBoundingClientRect();
  return width > 1 && height > 1;
}

function* textNodes(root) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    if (/\S/.test(node.data) && !/^(script|style|noscript|title|textarea)$/i.test(parentOf(node)?.tagName)) yield node;
  }
}

const textOf = (element) => tidy(element.innerText || element.textContent || element.shadowRoot?.textContent);

function labelOf(element) {
  const pictured = element.querySelector('[alt], [aria-label], [title]');
  const named = [element, pictured].flatMap((one) => ['aria-label', 'title', 'alt'].map((name) => one?.getAttribute(name)));
  return (textOf(element) || tidy(named.find(Boolean) ?? (element.tagName === 'INPUT' ? element.value : ''))).slice(0, 200);
}

// A number by which Python can name a node later.
function handle(node) {
  const known = once('handles', () => new Map(handles.map((one, index) => [one, index])));
  if (!known.has(node)) known.set(node, handles.push(node) - 1);
  return known.get(node);
}

const elementOf = (number) => {
  const node = handles[number];
  if (!node?.isConnected) return null;
  return node.nodeType === Node.TEXT_NODE ? parentOf(node) : node;
};

probe.find = (selector, hidden) => {
  const found = all(selector).find((one) => hidden || hasSize(one));
  return found ? handle(found) : null;
};

// Where to put the mouse, in the top window's coordinates.
probe.point = (number) => {
  const element = elementOf(number);
  if (!shown(element)) return null;
  element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  const range = element.ownerDocument.createRange();
  range.selectNode(handles[number]);
  const box = handles[number] === element ? element.getBoundingClientRect() : range.getClientRects()[0];
  if (!box) return null;
  let x = box.left + (handles[number] === element ? box.width / 2 : Math.min(box.width / 2, 20));
  let y = box.top + box.height / 2;
  const hit = element.getRootNode().elementFromPoint(x, y);
  const covered = !hit || !(contains(element, hit) || (hit.contains(element) && hit.tagName !== 'BODY'));
  for (let frame = element.ownerDocument.defaultView.frameElement; frame; frame = frame.ownerDocument.defaultView.frameElement) {
    x += frame.getBoundingClientRect().left + frame.clientLeft;
    y += frame.getBoundingClientRect().top + frame.clientTop;
  }
  return { x, y, covered };
};

probe.press = (number) => elementOf(number)?.dispatchEvent(new MouseEvent('click', { bubbles: true, cancelable: true, composed: true }));

probe.focus = (number) => {
  const element = elementOf(number);
  element?.focus();
  element?.select?.();
  return Boolean(element);
};

let outlined = [];
probe.outline = (numbers) => {
  for (const outline of outlined) outline.cancel();
  const elements = [numbers].flat().map(elementOf).filter(Boolean);
  elements[0]?.scrollIntoView({ block: 'center', behavior: 'instant' });
  // An animation styles the element without changing the document.
  outlined = elements.map((one) => one.animate({ outline: ['4px solid #e0115f', '4px solid #e0115f'] }, { fill: 'forwards' }));
};
