request: |
  Add `--format csv` to the stock list, so that purchasing can load it into their ordering system, which reads RFC 4180
  and accepts either line ending. Start with a header row. The columns are sku, name, quantity and note.
check: node --test test/hidden.test.js
