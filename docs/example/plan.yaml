goal: Build Snip, a dependency-free URL shortener
size: full
constraints:
  - Node 20, ES modules, no dependencies. Tests use node:test and live in test/.
    spec.md is the specification.
  - Refusals are thrown as HttpError(status, message, headers) from
    src/errors.js; the message is a sentence that names the cause.
  - Time comes from an injected now() in epoch milliseconds, defaulting to
    Date.now. The stored record is the Link typedef in src/types.js.
  - "Codes such as __proto__ and constructor are valid aliases: never key a
    plain object by code."
  - Tests use their own temporary directories and servers on 127.0.0.1 port 0,
    and never follow redirects or contact any other host.
  - "POST /api/links requires Content-Type: application/json, an addition to
    spec.md by the user. The page, tests and examples must send it."
requirements:
  - id: R1
    text: npm start runs src/main.js on 127.0.0.1 and prints Listening on <address>
      once ready; Node 20, ES modules, no dependencies, a module per concern.
  - id: R2
    text: PORT, DATA_FILE, RATE_LIMIT and RATE_WINDOW_SECONDS have their defaults; a
      bad value exits 1 and names the variable.
  - id: R3
    text: SIGTERM and SIGINT finish any write and exit 0.
  - id: R4
    text: url, alias and expiresIn are validated as specified, reserved aliases
      included.
  - id: R5
    text: Without an alias the code is 7 secure random letters and digits, never one
      in use.
  - id: R6
    text: POST /api/links answers 201 with code, shortUrl, url, createdAt, expiresAt
      and deleteToken; only the hash of the token is stored.
  - id: R7
    text: An alias in use gets 409, also when two requests ask at once.
  - id: R8
    text: A body over 8 KB gets 413, other bad input 400; every error body is {
      error }.
  - id: R9
    text: GET /<code> answers 302 with no-store and counts a visit; HEAD counts
      none; unknown 404, expired 410.
  - id: R10
    text: GET /api/links/<code> gives the statistics with visitsByDay by UTC date,
      or 404 or 410.
  - id: R11
    text: DELETE with the Bearer token answers 204 and frees the code; a wrong or
      missing token gets 403.
  - id: R12
    text: GET /health gives ok and the number of unexpired links.
  - id: R13
    text: A known path with another method gets 405 and Allow.
  - id: R14
    text: An expired link keeps its code for 24 hours; a sweep at start and hourly
      then removes it.
  - id: R15
    text: Each client may create RATE_LIMIT links in any window; refused requests do
      not count; idle clients are forgotten.
  - id: R16
    text: Over the limit the reply is 429 with Retry-After in whole seconds;
      X-Forwarded-For is ignored; redirects are not limited.
  - id: R17
    text: Links and visits survive a restart; 201 only once on disk; the file is
      replaced atomically.
  - id: R18
    text: A data file that cannot be parsed stops the server at start and is left as
      it is.
  - id: R19
    text: "GET / serves the page, with script and style under /static/: labelled
      fields, expiry choice, copy button, server errors, text never HTML,
      keyboard and phone width."
  - id: R20
    text: A README says how to run the server and gives an example of each API call.
  - id: R21
    text: A POST whose Content-Type isn't application/json gets 400, so that another
      site can't create links.
rulings:
  - question: Where does shortUrl get its origin?
    choice: From the listening address, http://127.0.0.1:<port>; the Host header is
      not trusted.
    cost: Behind a proxy, short links show the local address; a setting would be
      needed.
  - question: Does a redirect wait for its visit to reach disk?
    choice: No. The write starts at once in the background and is finished on shutdown.
    cost: A hard crash can lose the last few visits.
  - question: What does DELETE do on an expired or unknown code?
    choice: An expired link can be deleted with its token; an unknown code gets 404.
    cost: One status check changes.
  - question: How long are a year and 8 KB?
    choice: 31,536,000 seconds and 8,192 bytes.
    cost: Two constants change.
  - question: How are null, empty and unknown fields treated?
    choice: A null alias or expiresIn is absent, an empty alias gets 400, unknown
      fields are ignored.
    cost: A misspelt field passes silently.
  - question: Is the URL normalised?
    choice: It is stored and returned as given; Location carries its WHATWG
      serialisation. Whitespace and control characters get 400.
    cost: A URL with a literal space must be encoded first.
  - question: Can RATE_LIMIT=0 turn the limit off?
    choice: No. Both rate settings are positive integers, and an empty variable is a
      bad value.
    cost: Users set a high limit instead.
  - question: What counts as application/json, and when is it checked?
    choice: The media type in any case, with parameters such as charset allowed; a
      missing header gets 400. It is checked after routing (404, 405) and before
      the size and rate limits (413, 429). No CORS headers are sent.
    cost: curl -d needs the header, and an oversized body of the wrong type gets
      400, not 413.
test: node --test
scaffold:
  package.json: |
    {
      "name": "snip",
      "version": "1.0.0",
      "private": true,
      "type": "module",
      "engines": {
        "node": ">=20"
      },
      "scripts": {
        "start": "node src/main.js",
        "test": "node --test"
      }
    }
  .gitignore: |
    node_modules/
    /data/
  src/errors.js: |
    /** A refusal whose message is safe to show to the client. */
    export class HttpError extends Error {
      constructor(status, message, headers = {}) {
        super(message);
        this.name = 'HttpError';
        this.status = status;
        this.headers = headers;
      }
    }
  src/types.js: >
    /**
     * A link as it is stored.
     * @typedef {object} Link
     * @property {string} code
     * @property {string} url
     * @property {string} createdAt ISO 8601
     * @property {string | null} expiresAt ISO 8601, or null for never
     * @property {string} tokenHash SHA-256 of the delete token, in hex
     * @property {number} visits
     * @property {Record<string, number>} visitsByDay Counts by UTC date, YYYY-MM-DD
     */
    export {};
prepare: []
tasks:
  - id: validate
    title: Validate link input
    brief: "Pure function. The body must be a JSON object, not null or an array. The
      url must literally begin http:// or https:// (any case), parse with URL,
      and hold no whitespace, control characters or credentials; return it as
      given. Alias letters are ASCII only. Null alias or expiresIn means absent;
      an empty alias or a numeric string is refused. Ignore unknown fields. Test
      each boundary: 2048, 3, 32, 1 and 31536000."
    owns:
      - src/validate.js
      - test/validate.test.js
    kind: standard
    lines: 130
    risk:
      - security
    produces:
      - name: validateLinkInput
        signature: "validateLinkInput(body: unknown): { url: string, alias: string|null,
          expiresIn: number|null }"
        examples:
          - ({url:'https://example.com/a'}) ->
            {url:'https://example.com/a',alias:null,expiresIn:null}
          - ({url:'https://example.com',alias:'API'}) throws HttpError 400 whose
            message says the alias is reserved
    stubs:
      src/validate.js: |
        export function validateLinkInput(body) {
          throw new Error('not built yet');
        }
    consumes: []
    after: []
    covers:
      - R4
    proof: new
    retests: []
  - id: store
    title: Keep links in an atomically replaced file
    brief: 'A Map in memory, saved as { "links": [Link] }. Create the parent
      directory at open. Only a missing file means empty; an empty, unparsable
      or wrongly shaped one rejects, naming the file, and is untouched. Write a
      temporary sibling, fsync, rename, fsync the directory. One write at a
      time; changes made during a write share the next. insert claims the code
      synchronously and resolves only after a write that includes it. A failed
      insert or remove is undone in memory before the next write starts (never
      overwriting a newer holder of the code), and later writes still work. A
      failed visit write is logged, never an unhandled rejection, and stays
      dirty for flush to retry. The store knows nothing of expiry.'
    owns:
      - src/store.js
      - test/store.test.js
    kind: standard
    lines: 250
    risk:
      - data
      - concurrency
    produces:
      - name: openStore
        signature: "openStore(file: string): Promise<{ get(code): Link|undefined, all():
          Link[], insert(link: Link): Promise<boolean>, remove(code):
          Promise<boolean>, addVisit(code, day: string): void, flush():
          Promise<void> }>"
        examples:
          - "missing file: all() -> []; await insert(link) -> true once on disk;
            another insert of that code, even concurrent -> false; remove(code)
            drops it from memory synchronously and gives true once on disk,
            false if unknown"
          - addVisit('abc','2027-01-05') sets visits 1 and visitsByDay
            {'2027-01-05':1} at once and starts a write; flush() resolves when
            all changes are on disk, rejects if they cannot be
          - file holding '{oops' -> rejects with an Error that names the file
    stubs:
      src/store.js: |
        export async function openStore(file) {
          throw new Error('not built yet');
        }
    consumes: []
    after: []
    covers:
      - R17
      - R18
    proof: new
    retests: []
  - id: limiter
    title: Limit link creation per client
    brief: "A sliding log per client. take reserves a slot synchronously so
      concurrent requests cannot overshoot; release gives back exactly that slot
      and is idempotent. A denied take records nothing. A slot frees at exactly
      windowSeconds old. retryAfter is rounded up, at least 1. No timers: take
      prunes all idle clients, at most once a window. size is the number of
      clients remembered."
    owns:
      - src/limiter.js
      - test/limiter.test.js
    kind: standard
    lines: 120
    risk:
      - concurrency
    produces:
      - name: createLimiter
        signature: "createLimiter({ limit, windowSeconds, now? }): { take(client:
          string): {ok:true, release():void} | {ok:false, retryAfter:number},
          size(): number }"
        examples:
          - "limit 1, window 60: take('a') at 0 ms -> ok; at 500 ms ->
            {ok:false,retryAfter:60}; at 60000 ms -> ok"
          - "limit 1: take('a').release(); take('a').ok -> true"
    stubs:
      src/limiter.js: |
        export function createLimiter(options) {
          throw new Error('not built yet');
        }
    consumes: []
    after: []
    covers:
      - R15
    proof: new
    retests: []
  - id: links
    title: "Link rules: codes, tokens, visits and expiry"
    brief: "src/codes.js makes codes with crypto.randomInt, tokens of 32 random
      bytes in base64url, and compares SHA-256 hashes with timingSafeEqual.
      src/links.js holds the rules, with no HTTP. create validates the raw body
      and relies on store.insert returning false: 409 for an alias, a retry for
      a generated code. A link is expired when now >= expiresAt, and holds its
      code until swept, which is due from expiresAt + 24 hours. sweep starts all
      its removals synchronously, then awaits them. remove gives 404 for
      unknown, then 403 for a wrong or missing token, and works on expired
      links. Never expose tokenHash."
    owns:
      - src/links.js
      - src/codes.js
      - test/links.test.js
      - test/codes.test.js
    kind: standard
    lines: 250
    risk:
      - security
      - concurrency
    produces:
      - name: createLinks
        signature: "createLinks({ store, now?, generateCode? }): { create(body:
          unknown): Promise<{code,url,createdAt,expiresAt,deleteToken}>,
          resolve(code, {count: boolean}): string, stats(code):
          {code,url,createdAt,expiresAt,visits,visitsByDay}, remove(code, token:
          string|undefined): Promise<void>, countActive(): number, sweep():
          Promise<number> }"
        examples:
          - "now 0:
            create({url:'https://example.com/',alias:'abc',expiresIn:60}) ->
            {code:'abc',url:'https://example.com/',createdAt:'1970-01-01T00:00:\
            00.000Z',expiresAt:'1970-01-01T00:01:00.000Z',deleteToken:<43
            characters>}; again rejects HttpError 409"
          - resolve('abc',{count:true}) -> 'https://example.com/'; resolve and
            stats throw HttpError 404 for 'nope', and 410 for 'abc' at now 60000
          - remove('abc','wrong') rejects HttpError 403; sweep() at now 86460000
            -> 1
    stubs:
      src/links.js: |
        export function createLinks(options) {
          throw new Error('not built yet');
        }
    consumes:
      - openStore
      - validateLinkInput
    after: []
    covers:
      - R5
      - R6
      - R7
      - R10
      - R11
      - R12
      - R14
    proof: new
    retests: []
  - id: http
    title: Route HTTP requests
    brief: 'src/body.js reads JSON from a stream, counting bytes: over 8192 gives
      413, chunked too, and the client must receive that reply rather than a
      reset. src/app.js routes on the path without its query; a malformed target
      must not crash it. POST /api/links: check Content-Type, read the body,
      take a slot for socket.remoteAddress, create, and release the slot on any
      failure. Allow is POST for /api/links; GET, HEAD, DELETE for
      /api/links/<code>; GET, HEAD for /, assets, /health and /<code>. Other
      paths get 404. Location is new URL(url).href so non-ASCII URLs work. Send
      no-store on API replies and errors too. Serve assets with nosniff and a
      Content-Security-Policy of default-src ''self''. Map HttpError to its
      status, headers and { error }; log anything else and answer a JSON 500.
      The media type before any semicolon, trimmed and lower-cased, must equal
      application/json; otherwise 400 naming Content-Type, with no link made and
      no slot taken. Test a missing header, text/plain, both form types and
      "text/plain; x=application/json". Never send CORS headers: a preflight
      OPTIONS gets the usual 405.'
    owns:
      - src/app.js
      - src/body.js
      - test/app.test.js
      - test/body.test.js
    kind: standard
    lines: 300
    risk:
      - security
    produces:
      - name: createApp
        signature: "createApp({ links, limiter, baseUrl: () => string }): (req, res) =>
          Promise<void>"
        examples:
          - "baseUrl gives 'http://127.0.0.1:3000': POST /api/links with
            Content-Type application/json (or application/json; charset=utf-8)
            and {url:'https://example.com/',alias:'abc'} -> 201 with shortUrl
            'http://127.0.0.1:3000/abc'"
          - "PUT /health -> 405, Allow: GET, HEAD, body { error }"
          - the same POST with Content-Type text/plain, or none -> 400
            {error:'The Content-Type must be application/json.'}
    stubs:
      src/app.js: |
        export function createApp(options) {
          throw new Error('not built yet');
        }
    consumes:
      - createLinks
      - createLimiter
      - getAsset
    after: []
    covers:
      - R6
      - R8
      - R9
      - R10
      - R11
      - R12
      - R13
      - R16
      - R21
    proof: new
    retests: []
  - id: page
    title: The page and its assets
    brief: "public/index.html, app.js and style.css. src/assets.js maps exactly /,
      /static/app.js and /static/style.css to them, located through
      import.meta.url; never build a file path from the request. No inline
      script or style: the CSP is default-src 'self'. A real form with labels,
      viewport meta, visible focus, live regions and wrapping long links. POST
      to /api/links with Content-Type: application/json (test that it is sent),
      omitting an empty alias and a never expiry; expiresIn is a number (3600,
      86400, 604800). Show shortUrl or the server's error by textContent only;
      handle network and clipboard failure. Make the script a module whose
      behaviour can be tested with a small fake document and fetch."
    owns:
      - public/**
      - src/assets.js
      - test/assets.test.js
      - test/page.test.js
    kind: standard
    lines: 250
    risk:
      - security
    produces:
      - name: getAsset
        signature: "getAsset(pathname: string): { contentType: string, body: Buffer } |
          null"
        examples:
          - ('/') -> {contentType:'text/html; charset=utf-8',body:<index.html>}
          - ('/static/../package.json') -> null
    stubs:
      src/assets.js: |
        export function getAsset(pathname) {
          throw new Error('not built yet');
        }
    consumes: []
    after: []
    covers:
      - R19
    proof: new
    retests: []
  - id: config
    title: Read the configuration
    brief: "Pure function of the env it is given: it never prints or exits, which
      main does. Only an unset variable takes its default; an empty one is bad,
      DATA_FILE included. Numbers are digits only: PORT 0 to 65535, the rate
      settings positive safe integers. Throw a plain Error of one line that
      names the variable. dataFile is returned as given."
    owns:
      - src/config.js
      - test/config.test.js
    kind: standard
    lines: 80
    risk: []
    produces:
      - name: loadConfig
        signature: "loadConfig(env): { port, dataFile, rateLimit, rateWindowSeconds }"
        examples:
          - ({}) ->
            {port:3000,dataFile:'data/links.json',rateLimit:10,rateWindowSeconds:60}
          - ({PORT:'abc'}) throws an Error that names PORT
    stubs:
      src/config.js: |
        export function loadConfig(env) {
          throw new Error('not built yet');
        }
    consumes: []
    after: []
    covers:
      - R2
    proof: new
    retests: []
  - id: sweeper
    title: Sweep at start and hourly
    brief: "Scheduling only: the sweep passed in decides what is removed. Await one
      sweep, then start an unref interval of 3,600,000 ms. If the first sweep
      fails, reject and leave no timer. A later failure, thrown or rejected,
      goes to log (default console.error) and the schedule goes on. stop clears
      the timer and is idempotent. Test with a fake sweep and mocked timers."
    owns:
      - src/sweeper.js
      - test/sweeper.test.js
    kind: standard
    lines: 80
    risk: []
    produces:
      - name: startSweeper
        signature: "startSweeper({ sweep: () => Promise<number>, log?: (error) => void
          }): Promise<{ stop(): void }>"
        examples:
          - await startSweeper({sweep}) -> sweep has finished once; 3600000 ms
            later it has been called twice; after stop(), never again
          - the first sweep rejects Error('disk full') -> startSweeper rejects
            with it; an hourly one rejects -> log gets the error and the next
            hour still runs
    stubs:
      src/sweeper.js: |
        export async function startSweeper(options) {
          throw new Error('not built yet');
        }
    consumes: []
    after: []
    covers:
      - R14
    proof: new
    retests: []
  - id: main
    title: Start-up and shutdown
    brief: "Wiring only. main calls loadConfig(process.env), opens the store, awaits
      startSweeper with links.sweep (which does the sweep at start), installs
      signal handlers, listens, and prints Listening on http://127.0.0.1:<actual
      port>, which is also baseUrl. Start failures print one line on stderr and
      exit 1: the message of a config error, PORT named for a listen error,
      DATA_FILE for a store or first-sweep error. On a signal (a second is
      harmless): stop the sweeper, close the server and idle connections, allow
      requests two seconds before closing the rest, flush the store, exit 0 (1
      if the flush fails). Test by spawning node src/main.js with PORT=0,
      including a bad variable, the sweep at start, visits across a restart and
      a corrupt file."
    owns:
      - src/main.js
      - test/main.test.js
    kind: standard
    lines: 190
    risk:
      - data
    produces: []
    stubs: {}
    consumes:
      - openStore
      - createLinks
      - createLimiter
      - createApp
      - loadConfig
      - startSweeper
    after: []
    covers:
      - R1
      - R2
      - R3
      - R14
      - R17
      - R18
    proof: new
    retests: []
  - id: readme
    title: Write the README
    brief: "From spec.md and the rulings: how to run and test, the variables, a curl
      example with its reply for every call, error statuses, expiry, rate limits
      and storage. The server prints Listening on http://127.0.0.1:3000, and
      short links use that origin. The POST example sends -H 'Content-Type:
      application/json'; say that any other type, or none, gets 400 so that
      another site cannot create links."
    owns:
      - README.md
    kind: standard
    lines: 100
    risk: []
    produces: []
    stubs: {}
    consumes: []
    after: []
    covers:
      - R20
    proof: none
    retests: []
