// The page's whole state is its URL's fragment, which browsers never send to a server.

const current = () => new URLSearchParams(location.hash.slice(1));

export const link = {
  get: (name) => current().get(name) || undefined,
  all: (name) => current().getAll(name).filter(Boolean),
  names: () => [...new Set(current().keys())],

  /** Changes some parameters; null or "" removes one. A `step` is something that Back undoes. */
  update(changes, { step = false } = {}) {
    history[step ? "pushState" : "replaceState"](null, "", written(current(), changes));
    dispatchEvent(new Event("linkchange"));
  },

  to: (parameters) => written(new URLSearchParams(), parameters),
  with: (changes) => written(current(), changes),
};

export const removing = (names) => Object.fromEntries(names.map((name) => [name, null]));

function written(parameters, changes) {
  for (const [name, value] of Object.entries(changes)) {
    parameters.delete(name);
    for (const item of [value].flat()) if (item != null && item !== "") parameters.append(name, item);
  }
  return `#${parameters.toString().replaceAll("%3A", ":")}`;
}
