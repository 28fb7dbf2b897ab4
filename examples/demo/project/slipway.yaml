test: node --test
