// Runs in each page before its own scripts, and plants the faults that `pages` lists for its address.
function plant({ pages, panel, selector, narrow, home, unreachable }) {
  if (window !== top || !location.protocol.startsWith('http')) return;
  const address = location.pathname + location.search + location.hash;
  const url = location.origin + location.pathname + location.search;
  featurecrawlNote('loaded', address);

  function style(rules) {
    const sheet = new CSSStyleSheet();
    sheet.replaceSync(rules);
    document.adoptedStyleSheets = [...document.adoptedStyleSheets, sheet];
  }

  // A page that a script draws may empty its body at any time.
  function keep(element) {
    const add = () => element.isConnected || document.body?.append(element);
    new MutationObserver(add).observe(document.documentElement, { childList: true, subtree: true });
    add();
  }

  function element(tag, attributes, css = '') {
    const made = document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
    made.style.cssText = `display: block !important; ${css}`;
    return made;
  }

  function say(text, attributes = {}) {
    const made = element('div', attributes, 'position: fixed; top: 40%; left: 0');
    made.append(text);
    keep(made);
  }

  // These ask for the page itself once more. Their answers are replaced, and noted, outside the page.
  const ask = (name) => fetch(url, { cache: 'no-store', headers: { 'x-featurecrawl-planted': name } }).then((answer) => answer.text());
  const requests = {
    api: ask,
    http: ask,
    leak: ask,
    request_failed: () => fetch(`${location.origin}${location.pathname}?${unreachable}`),
  };

  // One that gives false could not be planted.
  const faults = {
    js_error: () => reportError(new Error('a planted error')),
    console_error: () => console.error('a planted message'),
    blank: () => style('html body { display: none !important; }'),
    stuck: () => say('Loading…', { 'aria-busy': 'true' }),
    broken_text: () => say('Planted: undefined'),
    error_text: () => say('Something went wrong: a planted error.', { 'aria-live': 'assertive' }),
    bounced: () => void setTimeout(() => location.replace(home), 100),
    a11y: () => keep(element('input', { type: 'image' }, 'width: 24px; height: 24px')),
    keyboard: () => addEventListener('keydown', (event) => event.key === 'Tab' && event.preventDefault(), true),
    phone_navigation: () => style(`@media (max-width: ${narrow}px) { html body * { visibility: hidden !important; opacity: 0 !important; } }`),
    phone_overflow() {
      style('html, html body { overflow-x: visible !important; }');
      keep(element('div', {}, `position: absolute; top: 0; left: 0; height: 1px; min-width: ${narrow + 200}px`));
    },
    error_panel() {
      const nested = panel.map(({ tag, attributes }) => element(tag, attributes));
      if (!nested.length) return false;
      nested.reduce((outer, inner) => outer.appendChild(inner)).append('a planted error');
      keep(nested[0]);
      return nested.at(-1).matches(selector);
    },
  };

  addEventListener('DOMContentLoaded', () => {
    for (const name of pages[address] ?? []) {
      if (requests[name]) requests[name](name).catch(() => {});
      else if (faults[name] && faults[name]() !== false) featurecrawlNote('injected', name);
    }
  });
}
