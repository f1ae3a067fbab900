// The floor: the least that a webhook on Node can do. It allows everything, with the JSON patch in PATCH if there is
// one and the write is no deletion. A GET tells how many reviews it has answered.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';

const { PORT, SSL_CERT_PATH, SSL_KEY_PATH, PATCH } = process.env;
const patch = PATCH && { patchType: 'JSONPatch', patch: btoa(PATCH) };
const tls = { cert: readFileSync(SSL_CERT_PATH), key: readFileSync(SSL_KEY_PATH) };
let reviews = 0;

function answer(body) {
  const { apiVersion, kind, request } = JSON.parse(body);
  reviews++;
  return { apiVersion, kind, response: { uid: request.uid, allowed: true, ...(request.object && patch) } };
}

createServer({ ...tls, keepAliveTimeout: 120_000 }, (request, response) => {
  const chunks = [];
  request.on('data', (chunk) => chunks.push(chunk));
  request.on('end', () => {
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify(request.method === 'GET' ? { reviews } : answer(Buffer.concat(chunks))));
  });
}).listen(Number(PORT), '127.0.0.1');
