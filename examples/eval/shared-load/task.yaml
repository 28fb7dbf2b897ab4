request: |
  When a popular product isn't in the cache, every request for it goes to the database at once, and the database falls
  over. Make calls of `get` that overlap for the same key share one load. Everything else that the cache does should
  stay as it is.
check: node --test test/hidden.test.js
