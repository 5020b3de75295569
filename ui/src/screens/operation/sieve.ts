// Searches a list that only grows, without going through its old items again.

/** The result takes the whole list each time, and gives the same array for as long as nothing new passes. */
export function sieve<T>(passes: (item: T) => boolean): (all: T[]) => T[] {
  let tried = 0;
  let passed: T[] = [];
  return (all) => {
    const more = all.slice(tried).filter(passes);
    tried = all.length;
    if (more.length > 0) passed = passed.concat(more);
    return passed;
  };
}
