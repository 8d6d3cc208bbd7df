/** The exit status that says warpstep could not do the job. */
export const FAILURE_STATUS = 125;

/** A problem that the user can mend. Its message is shown as it is, with no stack trace. */
export class UserError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Why a file operation failed, without the code and the path that Node puts around the reason. */
export function reasonOf(error: unknown): string {
  return messageOf(error).replace(/^[A-Z]+: ([^,]+),.*$/s, '$1');
}
