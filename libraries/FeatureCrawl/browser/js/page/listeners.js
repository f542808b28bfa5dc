// Runs in the page's own world after activity.js, and knows which element listens for what.
// The probe cannot see a script's properties, so it asks by an event and is answered by events.
const GESTURES =
  /^(click|dblclick|contextmenu|(mouse|pointer)(down|up|enter|over)|key(down|up|press)|input|change|submit|drop|dragstart|scroll)$/;
const INLINE = [
  'click',
  'dblclick',
  'contextmenu',
  'mousedown',
  'mouseup',
  'pointerdown',
  'pointerup',
  'mouseenter',
  'mouseover',
  'keydown',
  'keyup',
  'input',
  'change',
  'submit',
  'drop',
];
const MOST_DELEGATES = 300;

const listening = new WeakMap(); // node → kinds
const unread = []; // listeners whose source may name the elements that they serve
const delegated = []; // [node, selector, kind]

wrap(EventTarget.prototype, 'addEventListener', (listen, self, args) => {
  const [kind, listener] = args;
  const node = self === globalThis || !self ? document : self;
  if (node instanceof Node && GESTURES.test(kind)) {
    listening.set(node, (listening.get(node) ?? new Set()).add(kind));
    if (typeof listener === 'function' && unread.length < MOST_DELEGATES) unread.push([new WeakRef(node), listener, kind]);
  }
  return Reflect.apply(listen, self, args);
});

// A closed root would hide its controls from the probe.
wrap(Element.prototype, 'attachShadow', (attach, self, [options]) => Reflect.apply(attach, self, [{ ...options, mode: 'open' }]));

const dashed = (name) => name.replace(/[A-Z]/g, (capital) => `-${capital.toLowerCase()}`);
const NAMED_IN_SOURCE = [
  [/\.(?:closest|matches)\(\s*(['"`])(.+?)\1/g, (found) => found[2]],
  [/target\.classList\.contains\(\s*(['"`])([\w-]+)\1/g, (found) => `.${found[2]}`],
  [/target\.id\s*===?\s*(['"`])([\w-]+)\1/g, (found) => `#${found[2]}`],
  [/target\.(?:get|has)Attribute\(\s*(['"`])([\w-]+)\1/g, (found) => `[${found[2]}]`],
  [/target\.dataset\.(\w+)/g, (found) => `[data-${dashed(found[1])}]`],
];

function readDelegates() {
  for (const [node, listener, kind] of unread.splice(0)) {
    const source = Function.prototype.toString.call(listener).slice(0, 5000);
    for (const [pattern, selectorOf] of NAMED_IN_SOURCE) {
      for (const found of source.matchAll(pattern)) delegated.push([node, selectorOf(found), kind]);
    }
  }
}

function* elementsIn(root) {
  for (const element of root.querySelectorAll('*')) {
    yield element;
    if (element.shadowRoot) yield* elementsIn(element.shadowRoot);
  }
}

// React, Svelte and Solid keep an element's handlers on it, and listen at the root.
function frameworkKinds(element) {
  const names = Object.keys(element).flatMap((key) => {
    if (/^__react(Props|EventHandlers)/.test(key)) return Object.keys(element[key]).filter((name) => element[key][name]);
    return /^(__|\$\$)[a-z]+$/.test(key) ? [key] : [];
  });
  return names.map((name) =>
    name
      .replace(/^(on|__|\$\$)/, '')
      .toLowerCase()
      .replace('doubleclick', 'dblclick'),
  );
}

function whoListens() {
  const found = new Map();
  const note = (element, kind) => GESTURES.test(kind) && found.set(element, (found.get(element) ?? new Set()).add(kind));
  const noteWithin = (node, selector, kind) => {
    try {
      for (const element of node?.querySelectorAll(selector) ?? []) note(element, kind);
    } catch {
      // no selector after all
    }
  };
  for (const node of [document, ...elementsIn(document)]) {
    const byJQuery = Object.entries(globalThis.jQuery?._data?.(node, 'events') ?? {});
    const onlyDelegates = new Set(byJQuery.filter(([, handlers]) => handlers.every((one) => one.selector)).map(([kind]) => kind));
    for (const [kind, handlers] of byJQuery) for (const { selector } of handlers) if (selector) noteWithin(node, selector, kind);
    if (node === document) continue;
    for (const kind of [...(listening.get(node) ?? []), ...frameworkKinds(node)]) if (!onlyDelegates.has(kind)) note(node, kind);
    // Reading a handler that is written as an attribute would compile it, and a mistake in it would be raised.
    for (const kind of INLINE) if (node.hasAttribute(`on${kind}`) || node[`on${kind}`]) note(node, kind);
  }
  readDelegates();
  for (const [node, selector, kind] of delegated) noteWithin(node.deref(), selector, kind);
  if (heard.has('scroll')) note(document.documentElement, 'scroll');
  return found;
}

addEventListener('featurecrawl-ask', () => {
  for (const [element, kinds] of whoListens()) {
    element.dispatchEvent(new CustomEvent('featurecrawl-listens', { detail: [...kinds].join(' '), composed: true }));
  }
});
