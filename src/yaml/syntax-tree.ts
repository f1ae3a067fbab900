// js-yaml returns bare values. This records where each one was written, from the events that it reports as it parses.
import type { EventType, State } from 'js-yaml';
import { MERGE_TAG } from './scalars.ts';

export interface SyntaxNode {
  value: unknown;
  /** Counted from 1. The value of a key is on the line of that key. */
  line: number;
  children: SyntaxNode[];
  kind: 'scalar' | 'sequence' | 'mapping' | 'alias';
  hasAnchor: boolean;
  isMergeKey: boolean;
  isBeforeColon: boolean;
  /** The parser first tries a value as the key of a mapping. If no colon follows, it reports that value a second time. */
  isRepeat: boolean;
}

/** The parser's state has more fields than its type declarations list. */
interface ParserState extends Omit<State, 'kind'> {
  kind: 'scalar' | 'sequence' | 'mapping' | null;
  tag: string | null;
  anchor: string | null;
}

export class TreeBuilder {
  /** The root of each document that has been parsed. */
  readonly roots: SyntaxNode[] = [];
  private readonly open: SyntaxNode[] = [];

  /** Handles one event of js-yaml's `listener`. Returns the node that the event completes, if there is one. */
  handle(event: EventType, state: State): SyntaxNode | undefined {
    if (event === 'close') return this.close(state as ParserState);
    this.open.push({
      value: null,
      line: state.line + 1,
      children: [],
      kind: 'scalar',
      hasAnchor: false,
      isMergeKey: false,
      isBeforeColon: false,
      isRepeat: false,
    });
    return undefined;
  }

  private close({ result, kind, tag, anchor, input, position }: ParserState): SyntaxNode | undefined {
    const node = this.open.pop();
    if (!node) return undefined;
    node.value = result;
    node.kind = kind ?? (result === null ? 'scalar' : 'alias');
    node.hasAnchor = anchor !== null;
    node.isMergeKey = tag === MERGE_TAG;
    let next = position;
    while (input[next] === ' ' || input[next] === '\t') next++;
    node.isBeforeColon = input[next] === ':';
    const [inner] = node.children;
    if (inner && node.children.length === 1 && inner.value === result) {
      node.isRepeat = true;
      node.children = inner.children;
    }
    (this.open.at(-1)?.children ?? this.roots).push(node);
    return node;
  }
}

/** Returns the keys and values of a mapping in the order written, including duplicate keys. */
export function pairsOf({ children }: SyntaxNode): [key: SyntaxNode, value: SyntaxNode][] {
  const pairs: [SyntaxNode, SyntaxNode][] = [];
  let key: SyntaxNode | undefined;
  for (const child of children) {
    if (key) pairs.push([key, child]);
    key = !key && child.isBeforeColon ? child : undefined;
  }
  return pairs;
}

/** Returns the line of the value at `path`, or of its nearest parent if that value is not written there. */
export function lineOf(root: SyntaxNode, path: readonly PropertyKey[]): number {
  let node = root;
  for (const step of path) {
    const child =
      node.kind === 'sequence'
        ? node.children[Number(step)]
        : pairsOf(node).findLast(([key]) => String(key.value) === step)?.[1];
    if (!child) break;
    node = child;
  }
  return node.line;
}
