request: |
  Splitting 10.00 between three people gives 3.33 each, and a cent goes missing. Make sure that money is never lost or
  made up when an entry is shared out. Shares should be as even as whole cents allow, and the people who are listed first
  take the odd cents.
check: node --test test/hidden.test.js
