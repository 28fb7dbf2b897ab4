import { createServer } from "node:http";
import { respond } from "./respond.js";

createServer(async (request, response) => {
  const { status, body } = await respond(request.url.split("?")[0], process.argv[2]);
  response.writeHead(status).end(body);
}).listen(process.env.PORT ?? 8080);
