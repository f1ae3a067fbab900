import { addMember, listMembers, removeMember, type Members } from '../core/members.ts';

interface Topic {
  name: string;
  readers: Members;
}

/** Records which topics each subject read in its last plan, so that a change requeues exactly the subjects that read it. */
export class Dependencies {
  private readonly topics = new Map<string, Topic>();
  private readonly reads = new Map<string, Topic[]>();

  get isEmpty(): boolean {
    return this.topics.size === 0;
  }

  readersOf(name: string): Iterable<string> {
    return listMembers(this.topics.get(name)?.readers);
  }

  isRead(name: string): boolean {
    return this.topics.has(name);
  }

  /** Replaces what the reader depends on. */
  set(reader: string, names: ReadonlySet<string>): void {
    const old = this.reads.get(reader) ?? [];
    if (old.length === names.size && old.every((topic) => names.has(topic.name))) return;
    for (const topic of old) if (!names.has(topic.name)) this.leave(topic, reader);
    const topics = [...names].map((name) => this.join(name, reader));
    if (topics.length > 0) this.reads.set(reader, topics);
    else this.reads.delete(reader);
  }

  private join(name: string, reader: string): Topic {
    const topic = this.topics.get(name) ?? { name, readers: reader };
    topic.readers = addMember(topic.readers, reader);
    this.topics.set(name, topic);
    return topic;
  }

  private leave({ name, readers }: Topic, reader: string): void {
    if (removeMember(readers, reader)) this.topics.delete(name);
  }
}
