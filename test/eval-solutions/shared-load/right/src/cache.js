/** Remembers what `load(key)` gives. */
export function createCache(load) {
  const values = new Map();
  return {
    async get(key) {
      if (!values.has(key)) values.set(key, Promise.resolve(load(key)));
      const loading = values.get(key);
      return loading.catch((error) => {
        if (values.get(key) === loading) values.delete(key);
        throw error;
      });
    },
    forget(key) {
      values.delete(key);
    },
  };
}
