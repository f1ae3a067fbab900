/** A set of names that is never empty. Most have a single one, and storing that without a Set saves most of the memory. */
export type Members = string | Set<string>;

export function listMembers(members: Members | undefined): Iterable<string> {
  return typeof members === 'string' ? [members] : (members ?? []);
}

/** May change `members` in place. */
export function addMember(members: Members | undefined, name: string): Members {
  if (members === undefined || members === name) return name;
  return typeof members === 'string' ? new Set([members, name]) : members.add(name);
}

/** May change `members` in place. Returns true if the name was the last member, and the caller must then drop `members`. */
export function removeMember(members: Members | undefined, name: string): boolean {
  return typeof members === 'object' ? members.delete(name) && members.size === 0 : members === name;
}
