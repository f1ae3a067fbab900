/**
 * The time as one decision sees it. It does not advance during the decision. It records when the decision has to be
 * made again, like controller-runtime's `RequeueAfter`.
 */
export class Clock {
  /** The earliest time at which the plan asked to run again. */
  nextRun: number | undefined;
  /** What the plan is waiting for. */
  readonly waits: string[] = [];

  /** Times are in milliseconds since 1970. `elapsed` says for how long the subject's plans have had a wait. */
  constructor(
    readonly now: number,
    private readonly elapsed: (wait: string) => number = () => 0,
  ) {}

  /** Whether this process has planned the subject with this wait for so long. If not, the plan runs again when it has. */
  hasWaited(wait: string, durationMs: number): boolean {
    this.waits.push(wait);
    return this.hasReached(this.now + Math.ceil(durationMs - this.elapsed(wait)));
  }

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
