// IDs of the default layout. docs/advanced/layouts.md has the definition.
import { refusal } from "./error.js";
import { BASE36, characters, narrowed } from "./text.js";

const TICKS_IN_ERA = 3656158440062976n; // 36^10
const RANDOM_VALUES = 36 ** 3;

// Nothing is filled until the first ID: edge runtimes forbid randomness while a module loads.
const bytes = new Uint8Array(256);
let left = 0;
let millisecond: number | undefined;
let tick = 0n;
let start = "";
let count = 0;

function randomCharacters(length: number): string {
  let out = "";
  while (out.length < length) {
    if (!left) {
      if (!globalThis.crypto?.getRandomValues)
        refusal(
          "IDMINT_SYSTEM",
          "crypto.getRandomValues is missing",
        )("in React Native, import react-native-get-random-values first");
      left = crypto.getRandomValues(bytes).length;
    }
    const byte = bytes[--left];
    if (byte < 252) out += BASE36[byte % 36];
  }
  return out;
}

function startTick(next: bigint, first: number): void {
  const era = BASE36[35 - Number(next / TICKS_IN_ERA)];
  if (next < 0 || !era) refusal("IDMINT_OUT_OF_RANGE", "no ID can be made")("the clock is wrong");
  start =
    (next % TICKS_IN_ERA).toString(36).toUpperCase().padStart(10, "0") + randomCharacters(2) + era;
  tick = next;
  count = first;
}

// The package's root takes any layout, and resolves to this module in a browser.
function requireDefault(layout: unknown): void {
  if (layout && typeof layout !== "number" && layout !== "24")
    refusal("IDMINT_INVALID", "bad layout")("idmint/portable has only '24'");
}

/** An ID of 24 characters. IDs from one copy of this module ascend, unless the clock goes back. */
export function newId(layout?: "24"): string {
  requireDefault(layout);
  const now = Date.now();
  if (now !== millisecond) {
    // Copies that resume from one snapshot must not use the same bytes.
    left = 0;
    startTick(BigInt(now) * 1000n, parseInt(randomCharacters(3), 36));
    millisecond = now;
  } else if (++count >= RANDOM_VALUES) {
    startTick(tick + 1n, 0);
  }
  return (
    start +
    BASE36[(count / 1296) | 0] +
    BASE36[((count / 36) | 0) % 36] +
    BASE36[count % 36] +
    randomCharacters(8)
  );
}

/** The parts of an ID. */
export interface ParsedId {
  /** As it is stored: in upper case, with no delimiters. */
  id: string;
  /** Rounded down to a millisecond. */
  time: Date;
  /** In RFC 3339, to the microsecond. */
  exactTime: string;
  host: bigint;
  random: bigint;
  /** How often the time field has wrapped. */
  era: number;
  /** Absent from a short ID. */
  tail?: bigint;
}

/** Reads an ID of 24 or 16 characters, whatever its case and delimiters. */
export function parseId(text: string, layout?: "24"): ParsedId {
  requireDefault(layout);
  const refuse = refusal("IDMINT_BAD_ID", "the text is not an ID");
  const id = characters(narrowed(text), refuse);
  if (id.length !== 24 && id.length !== 16)
    refuse(`it has ${id.length} letters and digits, not 24 or 16`);
  const field = (from: number, to: number) => BigInt(parseInt(id.slice(from, to), 36));
  const era = 35n - field(12, 13);
  const ticks = era * TICKS_IN_ERA + field(0, 10);
  const time = new Date(Number(ticks / 1000n));
  return {
    id,
    time,
    exactTime: time.toISOString().replace("Z", `${ticks}Z`.padStart(4, "0").slice(-4)),
    host: field(10, 12),
    random: field(13, 16),
    era: Number(era),
    ...(id[16] && { tail: field(16, 24) }),
  };
}
