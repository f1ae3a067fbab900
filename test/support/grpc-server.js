// Usage: node grpc-server.js NAME PORT. Answers every gRPC call with an empty message, and its name in `grpc-message`.
import { createServer } from 'node:http2';

const [name, port] = process.argv.slice(2);
const server = createServer((request, response) => {
  request.resume();
  response.setHeader('content-type', 'application/grpc');
  response.addTrailers({ 'grpc-status': '0', 'grpc-message': name });
  response.end(Buffer.alloc(5));
});
server.listen(Number(port), '0.0.0.0', () => console.log('listening'));
