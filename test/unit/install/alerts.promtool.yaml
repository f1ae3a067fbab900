# For `promtool test rules`. Each case lists every alert that fires, so an unexpected one fails it too.
rule_files: [../../../webhook-config/chart/monitoring/alerts.yaml]
tests:
  - name: a healthy leader and a standby that is down
    interval: 1m
    input_series:
      - series: up{job="kube-usher", instance="a"}
        values: 1x60
      - series: up{job="kube-usher", instance="b"}
        values: 0x60
      - series: leader_election_master_status{job="kube-usher", instance="a"}
        values: 1x60
      - series: usher_watch_last_contact_timestamp_seconds{job="kube-usher", watch="services"}
        values: -40+60x60
      - series: usher_admission_total{job="kube-usher", outcome="refused"}
        values: 0+9x60
      - series: controller_runtime_webhook_latency_seconds_bucket{job="kube-usher", le="0.01"}
        values: 0+99x60
      - series: controller_runtime_webhook_latency_seconds_bucket{job="kube-usher", le="+Inf"}
        values: 0+99x60
      - series: controller_runtime_reconcile_total{job="kube-usher", result="requeue"}
        values: 0+9x60
      - series: rest_client_requests_total{job="kube-usher", code="409"}
        values: 0+9x60
      - series: usher_problems{job="kube-usher", reason="UnknownKey"}
        values: 3x60
      - series: usher_certificate_expiry_timestamp_seconds{job="kube-usher"}
        values: 2592000x60
      - series: usher_certificate_reload_errors_total{job="kube-usher"}
        values: 0x60
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: []

  - name: no certificate, as with endpoint copies alone
    interval: 1m
    input_series:
      - series: up{job="kube-usher", instance="a"}
        values: 1x60
      - series: usher_certificate_expiry_timestamp_seconds{job="kube-usher"}
        values: 0x60
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 40m
        exp_samples: []

  - name: the last replica goes
    interval: 1m
    input_series:
      - series: up{job="kube-usher"}
        values: 1x5 0x20
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 7m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 9m
        exp_samples:
          - { labels: '{alertname="UsherDown"}', value: 1 }

  - name: a handover, then no leader
    interval: 1m
    input_series:
      - series: up{job="kube-usher", instance="a"}
        values: 1x60
      - series: leader_election_master_status{job="kube-usher", instance="a"}
        values: 1 1 0x20
      - series: leader_election_master_status{job="kube-usher", instance="b"}
        values: 0 0 0 1x5 0x20
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 4m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples:
          - { labels: '{alertname="UsherNoLeader"}', value: 1 }

  - name: a watch falls silent
    interval: 1m
    input_series:
      - series: up{job="kube-usher", instance="a"}
        values: 1x60
      - series: usher_watch_last_contact_timestamp_seconds{job="kube-usher", watch="services"}
        values: 0+60x5 300x20
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 8m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples:
          - { labels: '{alertname="UsherWatchStale"}', value: 1 }

  - name: reviews fail and are slow
    interval: 1m
    input_series:
      - series: up{job="kube-usher", instance="a"}
        values: 1x60
      - series: usher_admission_total{job="kube-usher", outcome="error"}
        values: 0+1x60
      - series: controller_runtime_webhook_latency_seconds_bucket{job="kube-usher", le="1"}
        values: 0+90x60
      - series: controller_runtime_webhook_latency_seconds_bucket{job="kube-usher", le="5"}
        values: 0+100x60
      - series: controller_runtime_webhook_latency_seconds_bucket{job="kube-usher", le="+Inf"}
        values: 0+100x60
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{alertname="UsherAdmissionErrors"}', value: 1 }
          - { labels: '{alertname="UsherAdmissionSlow"}', value: 1 }

  - name: one burst of errors
    interval: 1m
    input_series:
      - series: up{job="kube-usher", instance="a"}
        values: 1x60
      - series: usher_admission_total{job="kube-usher", outcome="error"}
        values: 0 50x60
      - series: controller_runtime_reconcile_total{job="kube-usher", result="error"}
        values: 0 50x60
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 12m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 22m
        exp_samples: []

  - name: a right is missing
    interval: 1m
    input_series:
      - series: up{job="kube-usher", instance="a"}
        values: 1x60
      - series: rest_client_requests_total{job="kube-usher", code="403"}
        values: 0+1x60
      - series: controller_runtime_reconcile_total{job="kube-usher", result="error"}
        values: 0+1x60
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{alertname="UsherApiDenied"}', value: 1 }
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 25m
        exp_samples:
          - { labels: '{alertname="UsherApiDenied"}', value: 1 }
          - { labels: '{alertname="UsherReconcileErrors"}', value: 1 }

  - name: the leader falls behind, and the standby does not count
    interval: 1m
    input_series:
      - series: up{job="kube-usher", instance="a"}
        values: 1x60
      - series: leader_election_master_status{job="kube-usher", instance="a"}
        values: 1x60
      - series: leader_election_master_status{job="kube-usher", instance="b"}
        values: 0x60
      - series: workqueue_depth{job="kube-usher", instance="a"}
        values: 0x15 500x30
      - series: workqueue_depth{job="kube-usher", instance="b"}
        values: 500x60
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 30m
        exp_samples:
          - { labels: '{alertname="UsherQueueBacklog"}', value: 1 }

  - name: an object stays unprotected
    interval: 1m
    input_series:
      - series: up{job="kube-usher", instance="a"}
        values: 1x60
      - series: usher_problems{job="kube-usher", reason="CannotProtect"}
        values: 1x60
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 20m
        exp_samples:
          - { labels: '{alertname="UsherAllowlistProblems"}', value: 1 }

  - name: a renewal fails with a week left
    interval: 1m
    input_series:
      - series: up{job="kube-usher", instance="a"}
        values: 1x60
      - series: usher_certificate_expiry_timestamp_seconds{job="kube-usher"}
        values: 604800x60
      - series: usher_certificate_reload_errors_total{job="kube-usher"}
        values: 0 0 1x60
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - { labels: '{alertname="UsherCertificateExpiring"}', value: 1 }
          - { labels: '{alertname="UsherCertificateReloadFailed"}', value: 1 }

  - name: a feed is stale after three of its own intervals
    interval: 1m
    input_series:
      - series: up{job="kube-usher", instance="a"}
        values: 1x120
      - series: usher_feed_last_success_timestamp_seconds{job="kube-usher", instance="a", feed="healthy"}
        values: 0+60x120
      - series: usher_feed_interval_seconds{job="kube-usher", instance="a", feed="healthy"}
        values: 60x120
      - series: usher_feed_last_success_timestamp_seconds{job="kube-usher", instance="a", feed="daily"}
        values: 60x120
      - series: usher_feed_interval_seconds{job="kube-usher", instance="a", feed="daily"}
        values: 86400x120
      - series: usher_feed_last_success_timestamp_seconds{job="kube-usher", instance="a", feed="broken"}
        values: 60x120
      - series: usher_feed_interval_seconds{job="kube-usher", instance="a", feed="broken"}
        values: 600x120
    promql_expr_test:
      - expr: count by (alertname, feed) (ALERTS{alertstate="firing"})
        eval_time: 45m
        exp_samples: []
      - expr: count by (alertname, feed) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - { labels: '{alertname="UsherFeedStale", feed="broken"}', value: 1 }

  - name: a way in becomes public, beside three that always were
    interval: 1m
    input_series:
      - series: up{job="kube-usher", instance="a"}
        values: 1x180
      - series: usher_ways_in{job="kube-usher", instance="a", state="public"}
        values: 3x70 4x109
      - series: usher_ways_in{job="kube-usher", instance="a", state="partial"}
        values: 0x180
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 70m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 77m
        exp_samples:
          - { labels: '{alertname="UsherWayInOpened"}', value: 1 }
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 135m
        exp_samples: []

  - name: a protected way in gains a public path
    interval: 1m
    input_series:
      - series: up{job="kube-usher", instance="a"}
        values: 1x180
      - series: usher_ways_in{job="kube-usher", instance="a", state="public"}
        values: 3x180
      - series: usher_ways_in{job="kube-usher", instance="a", state="partial"}
        values: 0x70 1x109
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 70m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 77m
        exp_samples:
          - { labels: '{alertname="UsherWayInOpened"}', value: 1 }

  - name: a way in that was public in part loses its last list
    interval: 1m
    input_series:
      - series: up{job="kube-usher", instance="a"}
        values: 1x180
      - series: usher_ways_in{job="kube-usher", instance="a", state="public"}
        values: 3x70 4x109
      - series: usher_ways_in{job="kube-usher", instance="a", state="partial"}
        values: 1x70 0x109
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 77m
        exp_samples:
          - { labels: '{alertname="UsherWayInOpened"}', value: 1 }

  - name: a public way in gains a list for one path, and the leader changes
    interval: 1m
    input_series:
      - series: up{job="kube-usher", instance="a"}
        values: 1x180
      - series: usher_ways_in{job="kube-usher", instance="a", state="public"}
        values: 3x70 stale
      - series: usher_ways_in{job="kube-usher", instance="a", state="partial"}
        values: 0x70 stale
      - series: usher_ways_in{job="kube-usher", instance="b", state="public"}
        values: _x70 2x110
      - series: usher_ways_in{job="kube-usher", instance="b", state="partial"}
        values: _x70 1x110
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 77m
        exp_samples: []
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 137m
        exp_samples: []
