// For each Durable Object that it makes, the test pool wraps the class's prototype in one more Proxy, so
// every call gets slower as a file goes on. The first wrapper does all that the later ones would.
const wrappers = new WeakSet();

globalThis.Proxy = new Proxy(Proxy, {
  construct(Real, [target, handler]) {
    if (!String(handler.get).includes("getUnknownPrototypeKey")) return new Real(target, handler);
    if (wrappers.has(target)) return target;
    const wrapper = new Real(target, handler);
    wrappers.add(wrapper);
    return wrapper;
  },
});
