import { expect } from 'vitest';

/**
 * Expects that a repeated server-side apply has stored nothing. Where a webhook restores a field of a custom resource,
 * Kubernetes 1.30 stores the time of the apply all the same, so there the rest of the object is compared.
 */
export async function expectSameVersion(api, before, after) {
  const { object: version } = await api.connection.request('/version');
  const comparable = ({ metadata, ...rest }) => ({
    ...rest,
    metadata: {
      ...metadata,
      resourceVersion: version.minor === '30' ? undefined : metadata.resourceVersion,
      managedFields: metadata.managedFields
        .map((entry) => ({ ...entry, time: undefined }))
        .sort((a, b) => a.manager.localeCompare(b.manager)),
    },
  });
  expect(comparable(after)).toEqual(comparable(before));
}
