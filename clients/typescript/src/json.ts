/** JSON that keeps integers exact: one past 2^53 is a `bigint`, in both directions. */

// Escapes come first, so that an escaped quote doesn't end its string.
const TOKENS = /\\.|"|-?\d[\d.eE+-]*/g;

export function parseJson(text: string): unknown {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  const mark = crypto.randomUUID();
  let inString = false;
  const marked = text.replace(TOKENS, (token) => {
    if (token === '"') inString = !inString;
    const isBig = !inString && /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token));
    return isBig ? `"${mark}${token}"` : token;
  });
  return JSON.parse(marked, (_, value) =>
    typeof value === "string" && value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value,
  );
}

export function stringifyJson(data: unknown): string {
  const mark = crypto.randomUUID();
  const marked = JSON.stringify(data, (key, value) => {
    if (typeof value === "number" && !Number.isFinite(value)) {
      // It would go out as null, which some fields read as "no limit".
      throw new TypeError(`${key} is ${value}, which JSON can't carry.`);
    }
    return typeof value === "bigint" ? `${mark}${value}` : value;
  });
  return marked.replace(new RegExp(`"${mark}(-?\\d+)"`, "g"), "$1");
}
