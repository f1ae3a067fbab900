/** A first-in, first-out queue that holds each key at most once. */
class Fifo<T> extends Set<T> {
  // A new iterator would step over every deleted entry at the front, each time.
  private cursor = this.values();

  shift(): T | undefined {
    if (this.size === 0) {
      // An idle iterator would keep alive every hash table that the set has outgrown.
      this.cursor = this.values();
      return undefined;
    }
    const key = this.cursor.next().value as T;
    this.delete(key);
    return key;
  }
}

/** Two queues. They take turns, starting with the urgent one, so that a flood of urgent keys cannot starve the others. */
export class PriorityFifo<T> {
  private readonly urgent = new Fifo<T>();
  private readonly bulk = new Fifo<T>();
  private lastWasUrgent = false;

  get size(): number {
    return this.urgent.size + this.bulk.size;
  }

  get hasUrgent(): boolean {
    return this.urgent.size > 0;
  }

  push(key: T, urgent: boolean): void {
    if (this.urgent.has(key)) return;
    if (urgent) this.bulk.delete(key);
    (urgent ? this.urgent : this.bulk).add(key);
  }

  shift(): T | undefined {
    this.lastWasUrgent = this.hasUrgent && (!this.lastWasUrgent || this.bulk.size === 0);
    return (this.lastWasUrgent ? this.urgent : this.bulk).shift();
  }
}
