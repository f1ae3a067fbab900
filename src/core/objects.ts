// What all Kubernetes objects have in common. The kinds themselves are described in `kinds/`.
import type { V1ManagedFieldsEntry, V1OwnerReference } from '@kubernetes/client-node';

export type Strings = Readonly<Record<string, string>>;

export interface Metadata {
  /** Absent only at admission, on an object with `generateName`. */
  name?: string;
  generateName?: string;
  namespace?: string;
  uid?: string;
  resourceVersion?: string;
  generation?: number;
  creationTimestamp?: string | null;
  deletionTimestamp?: string;
  labels?: Strings;
  annotations?: Strings;
  ownerReferences?: V1OwnerReference[];
  /** A cache keeps these only where someone applies a field that Usher writes too. */
  managedFields?: V1ManagedFieldsEntry[];
  /** Not an API field: the size of the annotations that a cache left out. They still count towards the maximum. */
  omittedAnnotationBytes?: number;
}

export interface KubeObject {
  apiVersion: string;
  kind: string;
  metadata: Metadata;
}
