import { ANNOTATION } from '../../core/keys.ts';
import { annotation } from '../../core/metadata.ts';
import { isPort } from '../../core/names.ts';
import { quote, warning, type Problem } from '../../core/problem.ts';
import type { Container, Pod } from '../../kinds/index.ts';
import { isTcp } from '../service-spec.ts';

/** The pod's port that its Service sends traffic to, as a number or a name. */
export function targetPortOf(pod: Pod): number | string | Problem {
  const sidecars = pod.spec?.initContainers?.filter((container) => container.restartPolicy === 'Always') ?? [];
  const containers = [...(pod.spec?.containers ?? []), ...sidecars];
  const portsOf = (some: Container[]): NonNullable<Container['ports']> =>
    some.flatMap((each) => each.ports ?? []).filter(isTcp);

  const asked = annotation(pod, ANNOTATION.targetPort)?.trim();
  if (asked !== undefined) {
    if (/^\d+$/.test(asked) && isPort(Number(asked))) return Number(asked);
    if (portsOf(containers).some((port) => port.name === asked)) return asked;
    return warning(
      'NoPort',
      `${ANNOTATION.targetPort}: ${quote(asked)} is not a valid port; write a number, or the name of a TCP port of the pod`,
    );
  }
  const game = containers.filter((container) => container.name === annotation(pod, 'agones.dev/container'));
  const [first] = portsOf([...game, ...containers]);
  return (
    first?.containerPort ??
    warning('NoPort', `the pod has no TCP port; declare a containerPort, or set ${ANNOTATION.targetPort}`)
  );
}
