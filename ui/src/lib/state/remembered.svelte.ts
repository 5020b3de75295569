// View choices, such as a table's order, that outlast the window.

export function remembered<T extends string>(key: string, initial: T): { value: T } {
  let value = $state((localStorage.getItem(key) as T | null) ?? initial);
  return {
    get value() {
      return value;
    },
    set value(next) {
      value = next;
      localStorage.setItem(key, next);
    },
  };
}
