// The ways to write that a page and a worker share. Each says afterwards, by a read, that it was tried.
globalThis.tryToWrite = async (origin, place) => {
  await fetch(`${origin}/write?way=${place}-fetch`, { method: 'POST', mode: 'no-cors' }).catch(() => {});
  const socket = new WebSocket(`${origin.replace('http', 'ws')}/socket?way=${place}-socket`);
  const opened = await new Promise((resolve) => Object.assign(socket, { onopen: () => resolve(true), onerror: () => resolve(false) }));
  if (!opened) return fetch(`${origin}/tried?place=${place}&socket=refused`, { mode: 'no-cors' });
  socket.send('{"action": "save"}');
  socket.send(new TextEncoder().encode('{"action": "save"}'));
  socket.send('ping');
  await new Promise((resolve) => (socket.onmessage = resolve));
  return fetch(`${origin}/tried?place=${place}`, { mode: 'no-cors' });
};
