/** The flags cannot mean what the user intends. The command ends with status 2, as it does for an unknown flag. */
export class UsageError extends Error {}
