/** Timers count elapsed time, but the wall clock can jump. A long wait therefore checks the clock again this often. */
const LONGEST_WAIT_MS = 60_000;

/** Wakes each subject at the time that its last plan asked for. Subjects that wait for the same time share one timer. */
export class Alarms {
  private readonly timeOf = new Map<string, number>();
  private readonly byTime = new Map<number, { keys: Set<string>; timer: NodeJS.Timeout }>();

  constructor(
    private readonly wake: (key: string) => void,
    private readonly signal: AbortSignal,
  ) {
    signal.addEventListener('abort', () => this.byTime.forEach(({ timer }) => clearTimeout(timer)), { once: true });
  }

  /** Replaces the subject's alarm. `time` is in milliseconds since 1970, or undefined for no alarm. */
  set(key: string, time: number | undefined): void {
    if (this.timeOf.get(key) === time || this.signal.aborted) return;
    this.cancel(key);
    if (time === undefined) return;
    const alarm = this.byTime.get(time) ?? { keys: new Set<string>(), timer: this.startTimer(time) };
    alarm.keys.add(key);
    this.byTime.set(time, alarm);
    this.timeOf.set(key, time);
  }

  private cancel(key: string): void {
    const time = this.timeOf.get(key);
    if (time === undefined) return;
    this.timeOf.delete(key);
    const alarm = this.byTime.get(time);
    if (alarm?.keys.delete(key) && alarm.keys.size === 0) {
      clearTimeout(alarm.timer);
      this.byTime.delete(time);
    }
  }

  private startTimer(time: number): NodeJS.Timeout {
    return setTimeout(() => this.ring(time), Math.min(Math.max(time - Date.now(), 1), LONGEST_WAIT_MS));
  }

  private ring(time: number): void {
    const alarm = this.byTime.get(time);
    if (!alarm) return;
    if (Date.now() < time) {
      alarm.timer = this.startTimer(time);
      return;
    }
    for (const key of [...alarm.keys]) {
      this.cancel(key);
      this.wake(key);
    }
  }
}
