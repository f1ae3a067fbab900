/**
 * The time as one decision sees it. It stands still, and records when the decision has to be made again, much as the
 * reconciler's view records what a plan read.
 */
export class Clock {
  /** The earliest time at which the plan asked to run again. */
  nextRun: number | undefined;

  /** Times are in milliseconds since 1970. */
  constructor(readonly now: number) {}

  /** Whether the time has come. If it has not, the plan runs again when it does. */
  hasReached(time: number): boolean {
    this.requeueAt(time);
    return time <= this.now;
  }

  /** Asks for the plan to run again at a time. A time that is not in the future is ignored. */
  requeueAt(time: number): void {
    if (time > this.now && time < (this.nextRun ?? Infinity)) this.nextRun = time;
  }
}
