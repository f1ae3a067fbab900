// JSONPath as RFC 9535 has it. json-p3 interprets a selector, and never turns one into code.
import { compile, JSONPathError, JSONPathRecursionLimitError, type JSONValue } from 'json-p3';
import { quote } from '../core/problem.ts';
import { FeedFailure } from './failure.ts';

/** Finds values one at a time, so that the first bad one ends a selector that would find millions. */
export function* select(selector: string, document: unknown): Iterable<unknown> {
  try {
    for (const node of compile(selector).lazyQuery(document as JSONValue)) yield node.value;
  } catch (error) {
    if (!(error instanceof JSONPathError)) throw error;
    const name = `spec.select ${quote(selector)}`;
    if (error instanceof JSONPathRecursionLimitError)
      throw new FeedFailure(`the body is nested too deeply for ${name}; spell out the path in place of ..`);
    throw new FeedFailure(`${name} is not valid JSONPath at character ${error.token.index + 1}; correct it`);
  }
}
