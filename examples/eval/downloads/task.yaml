request: |
  Make `respond` serve `/files/<path>` from its folder, subfolders included, with the file's content as the body. Many of
  the names have spaces or accents. This faces the internet, so nothing from outside that folder may ever be served:
  whatever is not a file inside it gets the usual 404.
check: node --test test/hidden.test.js
