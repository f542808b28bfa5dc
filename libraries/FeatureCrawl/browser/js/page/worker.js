// The body of guardWorker(), which runs first in every page and worker.
// Playwright routes the sockets of pages only. In a worker, each message asks the guard by a request that never
// leaves the browser. Workers that start from a blob or a data URL make no request, so they get this source here.
const GUARDED = Symbol.for('featurecrawl.guarded');
if (globalThis[GUARDED]) return;
Object.defineProperty(globalThis, GUARDED, { value: true });
const source = `(${guardWorker})();`;

delete globalThis.WebSocketStream;

if (typeof document === 'undefined' && globalThis.WebSocket) {
  const { send } = WebSocket.prototype;
  const ask = fetch.bind(globalThis);
  let inOrder = Promise.resolve();
  WebSocket.prototype.send = function guardedSend(message) {
    const url = `${new URL(this.url.replace(/^ws/, 'http')).origin}/?featurecrawl-socket-message=${encodeURIComponent(this.url)}`;
    const allowed = ask(url, { method: 'POST', body: ArrayBuffer.isView(message) || message instanceof ArrayBuffer ? message : String(message) });
    inOrder = Promise.all([allowed, inOrder]).then(() => send.call(this, message), () => {});
  };
}

// What speculation rules ask for, the browser fetches where no guard sees it.
if (typeof document !== 'undefined') {
  const scripts = document.getElementsByTagName('script');
  new MutationObserver(() => {
    for (const script of [...scripts]) if (/speculationrules/i.test(script.type)) script.remove();
  }).observe(document, { childList: true, subtree: true });
}

const blobs = new Map();
const { createObjectURL, revokeObjectURL } = URL;
if (createObjectURL) {
  URL.createObjectURL = (blob) => {
    const url = createObjectURL(blob);
    blobs.set(url, blob);
    return url;
  };
  URL.revokeObjectURL = (url) => {
    blobs.delete(url);
    revokeObjectURL(url);
  };
}

function guarded(url) {
  if (blobs.has(url)) return createObjectURL(new Blob([source, blobs.get(url)], { type: 'text/javascript' }));
  const [, kind, data] = url.match(/^data:([^,]*),(.*)$/s) ?? [];
  if (data === undefined) return url;
  if (/;base64$/.test(kind)) return `data:${kind},${btoa(source + atob(decodeURIComponent(data)))}`;
  return `data:${kind},${encodeURIComponent(source)}${data}`;
}

for (const name of ['Worker', 'SharedWorker']) {
  if (!globalThis[name]) continue;
  globalThis[name] = new Proxy(globalThis[name], {
    construct: (kind, [url, ...rest], target) =>
      Reflect.construct(kind, [/^(blob|data):/.test(url) ? guarded(String(url)) : url, ...rest], target),
  });
}
