// oidc-provider with its own login and consent pages, and one public client that must use PKCE. It prints its address.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';

const [application, password] = process.argv.slice(2);
const server = createServer().listen(0, '127.0.0.1');
await once(server, 'listening');
const issuer = `http://localhost:${server.address().port}`;

const answer = new Provider(issuer, {
  clients: [{ client_id: 'desk', token_endpoint_auth_method: 'none', redirect_uris: [`${application}/callback`] }],
  pkce: { required: () => true },
  clientBasedCORS: () => true,
  cookies: { keys: ['for a test'] },
}).callback();

server.on('request', async (request, response) => {
  // Its pages would load a font from the internet, and take any password.
  response.setHeader('Content-Security-Policy', "default-src 'self' 'unsafe-inline'");
  if (request.method === 'POST' && request.url.startsWith('/interaction/')) {
    request.body = Object.fromEntries(new URLSearchParams(await text(request)));
    if (request.body.prompt === 'login' && request.body.password !== password) {
      return response.writeHead(303, { location: request.url }).end();
    }
  }
  return answer(request, response);
});
console.log(issuer);
