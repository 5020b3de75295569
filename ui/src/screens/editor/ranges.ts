// What a list of allowed address ranges means for this computer.

export const admitsEveryone = (ranges: string[]) => ranges.some((range) => /\/0+$/.test(range));

function parse(range: string): { address: number; length: number } | undefined {
  const [, dotted, length = "32"] = range.match(/^(\d+(?:\.\d+){3})(?:\/(\d+))?$/) ?? [];
  if (!dotted) return undefined;
  return { address: dotted.split(".").reduce((sum, part) => sum * 256 + Number(part), 0), length: Number(length) };
}

/** Machines are reached over IPv4, so nothing is said of an address that is not. */
export function shutsOut(ranges: string[], own: string): boolean {
  const inner = parse(own);
  if (!inner) return false;
  return !ranges.map(parse).some((outer) => {
    if (!outer || outer.length > inner.length) return false;
    const size = 2 ** (32 - outer.length);
    return Math.floor(outer.address / size) === Math.floor(inner.address / size);
  });
}
