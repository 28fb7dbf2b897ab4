request: |
  The `timeout` setting is in seconds, and people want finer control. Replace it with `timeoutMs`, in milliseconds, which
  `loadSettings` returns in its place. Settings files that people already have must go on working as they do today, also
  beside files that use the new name. If one file has both names, `timeoutMs` wins.
check: node --test test/hidden.test.js
