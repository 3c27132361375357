export type ErrorCode = `IDMINT_${"INVALID" | "BAD_ID" | "BAD_CODE" | "OUT_OF_RANGE" | "SYSTEM"}`;

/** Its message never quotes what was typed, which may be nearly a secret code. */
export class IdmintError extends Error {
  override name = "IdmintError";
  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

export type Refuse = (cause: string) => never;

export function refusal(code: ErrorCode, start: string): Refuse {
  return (cause) => {
    throw new IdmintError(code, `${start}: ${cause}`);
  };
}
