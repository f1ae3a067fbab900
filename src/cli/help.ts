// What `--help` says of each command, above and below its flags. The manual leaves these details to it.
export const SUMMARIES = {
  run: 'serve the webhook and run the reconciler',
  render: 'print manifests as they would be stored, and what is generated for them',
  audit: "list a cluster's exposed objects, and who can reach them",
  revoke: "add an address to _revoked, and wait until no list of Usher's admits it",
  adopt: 'print the requests that would take over hand-written lists; it writes nothing',
  eject: 'print manifests with their lists and routes hand-written, for leaving Usher; it writes nothing',
  certs: 'write ca.crt, tls.crt and tls.key, for use without cert-manager',
  demo: 'show each feature working on a throwaway local control plane',
};

const KUBECONFIG = `The kubeconfig is read as kubectl reads it, except that HTTPS_PROXY is ignored;
set proxy-url instead. An http:// server gets no credentials unless its entry
has insecure-skip-tls-verify.`;

const INSTALLED_SETTINGS = `The policy flags default to what the running Usher publishes on its Lease.`;

export const HELP_NOTES: Record<string, string[]> = {
  run: [
    `With any feature but endpoints, Usher answers only at the paths in the
MutatingWebhookConfiguration kube-usher, which must end in a secret. Outside a
cluster, give each entry a clientConfig.url such as https://HOST:9443/guard/SECRET.`,
    `The certificate's files are read again every 2 s. If they are not a usable pair,
the last good one stays in use until the process restarts.`,
    KUBECONFIG,
  ],
  render: [
    `The manifests are read as kubectl reads them, and admitted to an empty cluster in
memory. Pass the providers, Namespaces, classes and Gateways that matter, and
feeds with their status, since nothing is fetched. Every CRD counts as installed.
No other controller runs, so pod templates are only checked, and the API server's
defaults and UIDs are missing.`,
    `Exit status: 1 if an object would be refused, and 2 for wrong usage.`,
  ],
  audit: [
    `In the table, =/health is an exact path and ~/v[0-9]+ is a regular expression.
--url does not see LoadBalancers, which have no host; ask about those with --ip
alone. cert-manager's solvers do not count for --fail-on public.`,
    `The probe follows no redirect, sends no credentials and uses no HTTP proxy. It
tries a wildcard host as usher-probe.DOMAIN, and needs --probe-via for a rule
without a host. It does not try a rule that needs a header, a query, another
method or a complex regular expression, nor plain HTTP for an Ingress's host
with TLS. With --probe-via, port 443 means TLS and port 80 none, unless you put
https:// or http:// in front. With --ip, it takes that as its own address, and
expects an answer where a list admits it.`,
    `In the CSV, the column paths has "|" between its entries, and a value that a
spreadsheet would run as a formula has an apostrophe in front.`,
    `Exit status: 1 if an object is out-of-step or unprotectable, answers the probe or
meets --fail-on, or if the cluster cannot be read; 2 for wrong usage.`,
    INSTALLED_SETTINGS,
    KUBECONFIG,
  ],
  revoke: [
    `A provider's name is revoked as "include NAME", so it follows that provider's
edits, and the provider cannot be removed until you undo the revocation.`,
    `Exit status: 0 once no list of Usher's admits the address, though other ways in
may. 1 if one still does after --timeout, the entry was not stored, or a kind
could not be read; with --undo, if another entry still revokes the address.
2 for wrong usage.`,
    INSTALLED_SETTINGS,
  ],
  adopt: [
    `Apply the output with: kubectl apply --server-side --field-manager usher-adopt
It holds the fields that kubectl has applied, so never apply it under the name of
another manager, such as Flux or Helm. Leave out --field-manager for objects that
you deploy with kubectl apply --server-side, or your next change will conflict.`,
    `With --filename, pass the providers, private Namespaces and IngressClasses too.
Each changed manifest is printed whole, without its comments.`,
    `Block lists and Istio's ipBlocks are neither adopted nor reported. The exit status
is 0 even if objects were skipped.`,
    INSTALLED_SETTINGS,
  ],
  eject: [
    `Every manifest is printed, and policy objects and generated routes are added.
What Usher makes for running pods is not, nor are endpoint copies. The lists are
those of this moment, so feeds no longer change them.`,
    `Exit status: 1, with nothing printed, if a list or a route would be incomplete,
or would admit for good an entry that has "until".`,
    INSTALLED_SETTINGS,
  ],
  certs: [`Each run makes a new authority. Without --days, the certificates last a year.`],
  demo: [
    `etcd, kube-apiserver, kube-controller-manager and Traefik come from
KUBEBUILDER_ASSETS or PATH, or else from conda-forge, which takes about 900 MB in
your cache folder. Without micromamba, mamba or conda, the first two come from
the envtest archive, and the steps that need the others are left out.`,
  ],
};
