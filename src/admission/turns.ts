/** Lets only so many tasks of each namespace run at once. The others wait in order, and hold up no other namespace. */
export class Turns {
  private readonly byNamespace = new Map<string, { running: number; waiting: (() => void)[] }>();

  constructor(private readonly atOnce: number) {}

  /** The task is told whether it had to wait. */
  async run<T>(namespace: string, task: (hasWaited: boolean) => Promise<T>): Promise<T> {
    const line = this.byNamespace.get(namespace) ?? { running: 0, waiting: [] };
    this.byNamespace.set(namespace, line);
    const mustWait = line.running === this.atOnce;
    if (mustWait) await new Promise<void>((start) => line.waiting.push(start));
    else line.running++;
    try {
      return await task(mustWait);
    } finally {
      const next = line.waiting.shift();
      if (next) next();
      else if (--line.running === 0) this.byNamespace.delete(namespace);
    }
  }
}
