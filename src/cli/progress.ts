const REDRAW_INTERVAL_MS = 100;
const CLEAR_LINE = '\r\x1b[K';

export type ProgressStream = Pick<NodeJS.WriteStream, 'isTTY' | 'columns' | 'write'>;

/** One line that says what a long command is doing. It appears only on a terminal, so logs and pipes stay clean. */
export class Progress {
  private drawnAt?: number;
  private pending?: string;
  private timer?: NodeJS.Timeout;

  constructor(private readonly stream: ProgressStream = process.stderr) {}

  /** Replaces the line. It is cheap enough to call for every object, since the line is redrawn ten times a second. */
  show(text: string): void {
    if (!this.stream.isTTY || process.env.TERM === 'dumb') return;
    this.pending = text;
    const wait = (this.drawnAt ?? -Infinity) + REDRAW_INTERVAL_MS - performance.now();
    if (wait <= 0) this.draw();
    else this.timer ??= setTimeout(() => this.draw(), wait).unref();
  }

  /** Removes the line. Call it before printing anything else, and when the work ends or fails. */
  clear(): void {
    clearTimeout(this.timer);
    if (this.drawnAt !== undefined) this.stream.write(CLEAR_LINE);
    this.drawnAt = this.timer = undefined;
  }

  private draw(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.drawnAt = performance.now();
    // A line that wraps could not be erased.
    const line = (this.pending ?? '').replace(/\p{Cc}/gu, ' ').slice(0, (this.stream.columns || 80) - 1);
    this.stream.write(CLEAR_LINE + line);
  }
}
