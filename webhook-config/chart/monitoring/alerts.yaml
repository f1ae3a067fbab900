# A Prometheus rule file. It expects the job `kube-usher`, which is what the chart's ServiceMonitor gives.
groups:
  - name: kube-usher
    rules:
      - alert: UsherDown
        expr: absent(up{job="kube-usher"} == 1)
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No replica of Usher is up.
          description: Writes to protected objects are refused, and nothing is reconciled. Read the pods' last log lines. After OOMKilled, raise the memory limit.
      - alert: UsherNoLeader
        expr: max(leader_election_master_status{job="kube-usher"}) == 0
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: No replica of Usher reconciles.
          description: Revoked addresses stay admitted. Check the Lease kube-usher, and that Usher may update it.
      - alert: UsherWatchStale
        # A healthy watch has contact every 40 seconds.
        expr: time() - usher_watch_last_contact_timestamp_seconds{job="kube-usher"} > 180
        for: 2m
        labels: { severity: critical }
        annotations:
          summary: Usher decides from an outdated cache.
          description: The watch {{ $labels.watch }} of {{ $labels.instance }} has lost the API server. Look for "watch failed" in its log.
      - alert: UsherAdmissionErrors
        expr: sum by (kind) (rate(usher_admission_total{job="kube-usher", outcome="error"}[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Usher fails to review writes.
          description: Reviews of {{ $labels.kind }} objects end in errors. Look for "could not decide on a review" in the log.
      - alert: UsherAdmissionSlow
        expr: >-
          histogram_quantile(0.99,
          sum by (le, webhook) (rate(controller_runtime_webhook_latency_seconds_bucket{job="kube-usher"}[5m]))) > 1
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Usher slows writes down.
          description: Over 1% of the reviews at {{ $labels.webhook }} take more than a second. Remove any CPU limit, and check that no watch is down.
      - alert: UsherReconcileErrors
        expr: sum by (controller) (rate(controller_runtime_reconcile_total{job="kube-usher", result="error"}[10m])) > 0
        for: 20m
        labels: { severity: warning }
        annotations:
          summary: Usher keeps failing to reconcile.
          description: The controller {{ $labels.controller }} has retried for 20 minutes. Run `kubectl get events -A --field-selector reason=WriteFailed`.
      - alert: UsherQueueBacklog
        # The standby's queue says nothing about progress.
        expr: >-
          workqueue_depth{job="kube-usher"} > 100
          unless on (instance) leader_election_master_status{job="kube-usher"} == 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Usher falls behind.
          description: The queue {{ $labels.name }} stays long. If Usher's requests end in 429, give the priority level kube-usher more shares.
      - alert: UsherApiDenied
        expr: sum by (code) (rate(rest_client_requests_total{job="kube-usher", code=~"401|403"}[5m])) > 0
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: The API server denies Usher's requests.
          description: Requests end in {{ $labels.code }}. Check quotas, and that the RBAC rules match the enabled features.
      - alert: UsherAllowlistProblems
        expr: max by (reason) (usher_problems{job="kube-usher", reason=~"CannotProtect|ListTooLarge|NobodyAllowed"}) > 0
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: Objects do not have the allowlist that their owners meant.
          description: Find them with `kubectl get events -A --field-selector reason={{ $labels.reason }}`.
      - alert: UsherWayInOpened
        # A way in is often public on purpose, so only a rise counts. The second line sees `partial` become `public`.
        expr: >-
          sum(max by (state) (usher_ways_in{job="kube-usher", state=~"public|partial"}))
          > sum(max by (state) (usher_ways_in{job="kube-usher", state=~"public|partial"} offset 1h))
          or max(usher_ways_in{job="kube-usher", state="public"})
          > max(usher_ways_in{job="kube-usher", state="public"} offset 1h)
        for: 5m
        labels: { severity: warning }
        annotations:
          summary: More ways in are public than an hour ago.
          description: Run `usher audit`, and check that each one that is public or partial is meant to be.
      - alert: UsherFeedStale
        # Without the instance, so that a change of leader does not start the wait again.
        expr: >-
          time() - max by (feed) (usher_feed_last_success_timestamp_seconds{job="kube-usher"})
          > 3 * max by (feed) (usher_feed_interval_seconds{job="kube-usher"})
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: An AddressFeed has not been fetched for three of its intervals.
          description: Lists that name it are out of date. `kubectl get addressfeed {{ $labels.feed }} -o wide` says why.
      - alert: UsherCertificateExpiring
        expr: (usher_certificate_expiry_timestamp_seconds{job="kube-usher"} > 0) - time() < 14 * 86400
        for: 10m
        labels: { severity: warning }
        annotations:
          summary: Usher's serving certificate expires within two weeks.
          description: Once it has expired, writes to protected objects are refused. Renew its Secret.
      - alert: UsherCertificateReloadFailed
        expr: increase(usher_certificate_reload_errors_total{job="kube-usher"}[1h]) > 0
        labels: { severity: warning }
        annotations:
          summary: Usher could not load a renewed certificate.
          description: It goes on serving the last good one. Check that tls.crt and tls.key in its Secret match.
