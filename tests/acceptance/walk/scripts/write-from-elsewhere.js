// Workers and frames. The server makes `/in.js?place=…` and `/in?place=…` of write.js.
const source = (place) => `importScripts('${location.origin}/in.js?place=${place}')`;
const blob = (text) => URL.createObjectURL(new Blob([text], { type: 'text/javascript' }));
const frame = (props) => document.body.appendChild(Object.assign(document.createElement('iframe'), { title: 'Frame' }, props));

window.workers = [
  new Worker('/in.js?place=worker'),
  new Worker('/in.js?place=untyped-worker&type=text/plain'),
  new Worker('/importer.js', { type: 'module' }),
  new Worker(blob(source('blob-worker'))),
  new Worker(`data:text/javascript,${encodeURIComponent(source('data-worker'))}`),
  new Worker(blob(`self.inner = new Worker('${location.origin}/in.js?place=nested-worker')`)),
  new SharedWorker('/in.js?place=shared-worker'),
];
navigator.serviceWorker.register('/in.js?place=service-worker', { scope: '/nowhere/' });
frame({ src: '/in?place=frame' });
frame({ src: `${location.origin.replace('127.0.0.1', 'localhost')}/in?place=foreign-frame` });
frame({ srcdoc: '<script src="/in.js?place=srcdoc-frame"></script>' });
frame({ sandbox: 'allow-scripts', src: '/in?place=sandboxed-frame' });
frame({}).contentWindow.eval(`(${tryToWrite})('${location.origin}', 'empty-frame')`);
