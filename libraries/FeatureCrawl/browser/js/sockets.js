// A page's socket whose handshake needs headers. Chromium can add them only to all of a page's requests, those to
// strangers too. So such a socket is opened from here, and the page talks through it.
const { createRequire } = require('node:module');

const needsHeaders = (scope, url) =>
  Object.keys(scope.headers).length > 0 && URL.parse(url.replace(/^ws/, 'http'))?.origin === scope.network.settings.origins[0];

// Gives what sends a message to the server, once the handshake has ended either way.
async function connect(scope, socket) {
  const { ws: WebSocket } = createRequire(require.main.filename)('playwright-core/lib/utilsBundle');
  const { origins, insecureTls, loadMs } = scope.network.settings;
  const url = socket.url();
  const cookies = await scope.cookieHeader(url.replace(/^ws/, 'http'));
  const server = new WebSocket(url, socket.protocols(), {
    headers: { ...scope.headers, ...cookies },
    origin: origins[0],
    rejectUnauthorized: !insecureTls,
    handshakeTimeout: loadMs,
  });
  const expect = (reply) => scope.socketWatchers.forEach((watcher) => watcher(reply));
  server.on('message', (data, binary) => {
    scope.events.messages.push({ url, body: data.toString('base64') });
    socket.send(binary ? data : data.toString());
    expect(false);
  });
  server.on('error', () => {}); // 'close' follows
  server.on('close', (code, reason) => socket.close({ code, reason: reason.toString() }).catch(() => {}));
  socket.onClose(() => server.close());
  scope.context.once('close', () => server.terminate());
  expect(true);
  await new Promise((resolve) => server.once('open', resolve).once('close', resolve));
  expect(true);
  return { send: (message) => (expect(true), server.send(message)) };
}

module.exports = { needsHeaders, connect };
