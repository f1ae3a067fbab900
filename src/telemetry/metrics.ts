// Every metric. The names without `usher_` are controller-runtime's and client-go's, which dashboards already know.
// No label may grow with the number of objects, but for `feed`: only a cluster's administrators add feeds.
import { Counter, Gauge, Histogram, Registry } from 'prom-client';

const SECONDS = [0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30];

export class Metrics {
  readonly registry = new Registry();
  private readonly samplers = new Set<() => void>();

  readonly reconciles = this.counter(
    'controller_runtime_reconcile_total',
    'Reconciliations, by result.',
    'controller',
    'result',
  );
  readonly reconcileTime = this.histogram(
    'controller_runtime_reconcile_time_seconds',
    'Time to plan and write one subject.',
    'controller',
  );
  readonly activeWorkers = this.gauge('controller_runtime_active_workers', 'Reconciliations under way.', 'controller');
  readonly webhookLatency = this.histogram(
    'controller_runtime_webhook_latency_seconds',
    'Time to answer a review.',
    'webhook',
  );
  readonly queueDepth = this.gauge('workqueue_depth', 'Subjects that wait for a worker.', 'name');
  readonly queueRetries = this.counter('workqueue_retries_total', 'Subjects put back to be tried later.', 'name');
  readonly requests = this.counter(
    'rest_client_requests_total',
    'Requests to the API server.',
    'code',
    'method',
    'host',
  );
  readonly leader = this.gauge('leader_election_master_status', '1 on the replica that reconciles.', 'name');
  readonly admissions = this.counter('usher_admission_total', 'Reviews, by outcome.', 'kind', 'outcome');
  readonly problems = this.gauge('usher_problems', 'Problems that are open now.', 'reason');
  readonly waysIn = this.gauge('usher_ways_in', 'The ways in that an audit would list, by their state.', 'state');
  readonly watchContact = this.gauge(
    'usher_watch_last_contact_timestamp_seconds',
    'When a watch last heard from the API server.',
    'watch',
  );
  readonly feedSuccess = this.gauge(
    'usher_feed_last_success_timestamp_seconds',
    "When a feed's stored list was last known to be current.",
    'feed',
  );
  readonly feedInterval = this.gauge('usher_feed_interval_seconds', 'The time between two fetches of a feed.', 'feed');
  readonly certificateExpiry = this.gauge(
    'usher_certificate_expiry_timestamp_seconds',
    'When the served certificate expires.',
    'path',
  );
  readonly certificateErrors = this.counter(
    'usher_certificate_reload_errors_total',
    'Key pairs that were found unusable.',
  );
  private readonly memory = this.gauge('process_resident_memory_bytes', 'Resident memory.');
  private readonly cpu = this.counter('process_cpu_seconds_total', 'User and system CPU time.');

  /** Calls `sampler` before each scrape, until the returned function is called. */
  onScrape(sampler: () => void): () => void {
    this.samplers.add(sampler);
    return () => this.samplers.delete(sampler);
  }

  scrape(): Promise<string> {
    // prom-client's default metrics would keep a 10 ms timer running in an idle process.
    const { user, system } = process.cpuUsage();
    this.cpu.reset();
    this.cpu.inc((user + system) / 1e6);
    this.memory.set(process.memoryUsage.rss());
    for (const sampler of this.samplers) sampler();
    return this.registry.metrics();
  }

  private counter<L extends string>(name: string, help: string, ...labelNames: L[]): Counter<L> {
    return new Counter({ name, help, labelNames, registers: [this.registry] });
  }

  private gauge<L extends string>(name: string, help: string, ...labelNames: L[]): Gauge<L> {
    return new Gauge({ name, help, labelNames, registers: [this.registry] });
  }

  private histogram<L extends string>(name: string, help: string, ...labelNames: L[]): Histogram<L> {
    return new Histogram({ name, help, labelNames, buckets: SECONDS, registers: [this.registry] });
  }
}
