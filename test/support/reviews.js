import { once } from 'node:events';
import https from 'node:https';
import { json, text } from 'node:stream/consumers';

/** An AdmissionReview as the API server sends it. */
export function reviewOf(object, oldObject = null) {
  const request = { uid: 'review-1', namespace: (object ?? oldObject).metadata.namespace, object, oldObject };
  return { apiVersion: 'admission.k8s.io/v1', kind: 'AdmissionReview', request };
}

/**
 * Posts to a replica's webhook, `/guard` or `/assist`, with the installation's secret or with the option `secret`. Any other
 * path is sent as it is. `body` is text, a Buffer, a value for JSON, or a function that writes the request.
 */
export async function post({ usher, installation }, webhook, body, { secret = installation.secret, ...options } = {}) {
  const target = { host: '127.0.0.1', port: usher.ports.webhook, ca: installation.authority.cert, agent: false };
  const path = secret ? webhook.replace(/^\/(guard|assist)(?=\?|$)/, `$&/${secret}`) : webhook;
  const request = https.request({ ...target, method: 'POST', path, ...options });
  if (typeof body === 'function') body(request);
  else request.end(typeof body === 'string' || Buffer.isBuffer(body) ? body : JSON.stringify(body));
  const [response] = await once(request, 'response');
  request.on('error', () => undefined);
  const read = response.headers['content-type'] === 'application/json' ? json : text;
  return { status: response.statusCode, headers: response.headers, body: await read(response) };
}
