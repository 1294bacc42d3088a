# For `promtool test rules`. Each test lists all that fires, so its other series are the cases that must stay quiet.
rule_files: [alerts.yaml]
tests:
  - name: pods of other programs do not count as scraped
    interval: 1m
    input_series:
      - {series: 'up{job="other"}', values: 0x30}
      - {series: 'up{job="windlass/backup"}', values: _x20 1x10}
    promql_expr_test:
      - {expr: &firing 'count without (alertstate, severity) (ALERTS{alertstate="firing"})', eval_time: 10m}
      - {expr: *firing, eval_time: 16m, exp_samples: [{labels: '{alertname="WindlassNotScraped"}', value: 1}]}
      - {expr: *firing, eval_time: 25m}

  - name: a controller is down with its last replica, and an agent once it has outlasted a reboot
    interval: 1m
    input_series:
      - {series: 'up{namespace="w", job="windlass/backup", pod="a"}', values: 0x40}
      - {series: 'up{namespace="w", job="windlass/backup", pod="b"}', values: 1x9 0x30}
      - {series: 'up{namespace="w", job="windlass/machine-config-agent", node="lost"}', values: 0x40}
      - {series: 'up{namespace="w", job="windlass/machine-config-agent", node="slow"}', values: 0x20 1x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 12m}
      - expr: *firing
        eval_time: 35m
        exp_samples:
          - {labels: '{alertname="WindlassControllerDown", namespace="w", job="windlass/backup"}', value: 1}
          - {labels: '{alertname="WindlassAgentDown", namespace="w", node="lost"}', value: 1}

  - name: each lock needs a holder, and each controller but the agent a candidate
    interval: 1m
    input_series:
      - &scraped {series: 'up{job="windlass/backup"}', values: 1x2000}
      - {series: 'windlass_build_info{job="windlass/karmada"}', values: 1x20}
      - {series: 'leader_election_master_status{job="windlass/karmada", pod="a", name="windlass-karmada"}', values: 1x20}
      - {series: 'leader_election_master_status{job="windlass/karmada", pod="b", name="windlass-karmada"}', values: 0x20}
      - {series: 'leader_election_master_status{job="windlass/karmada", pod="a", name="karmada-operator"}', values: 0x20}
      - {series: 'leader_election_master_status{job="other", name="other"}', values: 0x20}
      - {series: 'windlass_build_info{job="windlass/istio"}', values: 1x20}
      - {series: 'windlass_build_info{job="windlass/machine-config-agent"}', values: 1x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 5m}
      - expr: *firing
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="WindlassNoLeader", job="windlass/karmada", name="karmada-operator"}', value: 1}
          - {labels: '{alertname="WindlassNoLeader", job="windlass/istio"}', value: 1}

  - name: errors alert when they go on, and not for a burst
    interval: 1m
    input_series:
      - *scraped
      - {series: 'controller_runtime_reconcile_errors_total{job="windlass/backup", controller="restore"}', values: 0+1x30}
      - {series: 'controller_runtime_reconcile_errors_total{job="windlass/backup", controller="backup"}', values: 0x14 500x15}
      - {series: 'controller_runtime_reconcile_errors_total{job="other", controller="other"}', values: 0+1x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 18m
        exp_samples: [{labels: '{alertname="WindlassReconcileErrors", job="windlass/backup", controller="restore"}', value: 1}]

  - name: one panic alerts for a while
    interval: 1m
    input_series:
      - *scraped
      - {series: 'controller_runtime_reconcile_panics_total{job="windlass/istio"}', values: 0x4 1x30}
      - {series: 'controller_runtime_webhook_panics_total{job="windlass/workloads"}', values: 0x4 1x30}
    promql_expr_test:
      - expr: *firing
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="WindlassPanicked", job="windlass/istio"}', value: 1}
          - {labels: '{alertname="WindlassPanicked", job="windlass/workloads"}', value: 1}
      - {expr: *firing, eval_time: 25m}

  - name: a wait alerts once, sooner if it needs a person, and never if it is deliberate
    interval: 1m
    input_series:
      - *scraped
      - {series: 'windlass_waiting_since_seconds{namespace="w", controller="restore", object="s/a", reason="InvalidSpec"}', values: 0x300}
      - {series: 'windlass_waiting_since_seconds{namespace="w", controller="tidb-cluster", object="s/b", reason="Scaling"}', values: 0x300}
      - {series: 'windlass_waiting_since_seconds{controller="cloneset-controller", object="s/paused", reason="Paused"}', values: 0x300}
      - {series: 'windlass_waiting_since_seconds{controller="backup", object="s/large", reason="JobRunning"}', values: 0x300}
      - {series: 'windlass_waiting_since_seconds{controller="machine-config-drain", object="n", reason="PodsLeaving"}', values: 0x300}
      - {series: 'windlass_waiting_since_seconds{controller="machine-config-node", object="p", reason="NodeUpdating"}', values: 0+50x300}
    promql_expr_test:
      - {expr: *firing, eval_time: 14m}
      - expr: *firing
        eval_time: 2h
        exp_samples:
          - &blocked
            labels: '{alertname="WindlassObjectBlocked", namespace="s", controller="restore", object="s/a", reason="InvalidSpec"}'
            value: 1
      - expr: *firing
        eval_time: 4h
        exp_samples:
          - *blocked
          - labels: '{alertname="WindlassObjectStalled", namespace="s", controller="tidb-cluster", object="s/b", reason="Scaling"}'
            value: 1

  - name: a wait's alert gives the command that explains it
    interval: 1m
    input_series:
      - {series: 'windlass_waiting_since_seconds{controller="machine-config-node", object="p", reason="NoTarget"}', values: 0x20}
      - {series: 'windlass_waiting_since_seconds{controller="tidb-cluster", object="s/db", reason="PDUnreachable"}', values: 0x20}
      - series: 'windlass_waiting_since_seconds{controller="istiocontrolplane-controller", object="s/m", reason="Refused"}'
        values: 0x20
      - {series: 'windlass_waiting_since_seconds{controller="statefulset-controller", object="s/a", reason="NameTaken"}', values: 0x20}
    alert_rule_test:
      - alertname: WindlassObjectBlocked
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, controller: machine-config-node, object: p, reason: NoTarget}
            exp_annotations:
              summary: "p needs attention: NoTarget."
              description: It has waited for 20m 0s. Run `windlass why machineconfigpool/p`.
          - exp_labels: {severity: warning, namespace: s, controller: tidb-cluster, object: s/db, reason: PDUnreachable}
            exp_annotations:
              summary: "s/db needs attention: PDUnreachable."
              description: It has waited for 20m 0s. Run `windlass why tidbcluster/db --namespace s`.
          - exp_labels: {severity: warning, namespace: s, controller: istiocontrolplane-controller, object: s/m, reason: Refused}
            exp_annotations:
              summary: "s/m needs attention: Refused."
              description: It has waited for 20m 0s. Run `windlass why istiooperator/m --namespace s`.
          - exp_labels: {severity: warning, namespace: s, controller: statefulset-controller, object: s/a, reason: NameTaken}
            exp_annotations:
              summary: "s/a needs attention: NameTaken."
              description: It has waited for 20m 0s. Run `windlass why statefulset.apps.kruise.io/a --namespace s`.

  - name: a drain is overdue until it ends, and a node is degraded whatever its latest reason
    interval: 1m
    input_series:
      - *scraped
      - {series: 'mcc_drain_err{job="windlass/machine-config-drain", node="held"}', values: _x5 1x10 stale}
      - {series: 'mcd_state{job="windlass/machine-config-agent", node="bad", state="Degraded", reason="a"}', values: 9x6 stale}
      - {series: 'mcd_state{job="windlass/machine-config-agent", node="bad", state="Unreconcilable", reason="b"}', values: _x7 9x9 stale}
      - {series: 'mcd_state{job="windlass/machine-config-agent", node="busy", state="Working"}', values: 9x20}
    promql_expr_test:
      - {expr: *firing, eval_time: 4m}
      - expr: *firing
        eval_time: 12m
        exp_samples:
          - {labels: '{alertname="WindlassDrainOverdue", node="held"}', value: 1}
          - {labels: '{alertname="WindlassNodeDegraded", node="bad"}', value: 1}
      - {expr: *firing, eval_time: 19m}

  - name: a schedule needs a good snapshot each day unless it is paused, also across a change of leader
    interval: 1m
    input_series:
      - *scraped
      - {series: 'windlass_backup_schedule_last_success_timestamp_seconds{namespace="s", schedule="old"}', values: 60x1700}
      - {series: 'windlass_backup_schedule_last_success_timestamp_seconds{namespace="s", schedule="good"}', values: 60x1440 86400x260}
      - {series: 'windlass_backup_schedule_last_success_timestamp_seconds{namespace="s", schedule="none"}', values: 0x700 stale _x2 0x999}
      - {series: 'windlass_backup_schedule_last_success_timestamp_seconds{namespace="t", schedule="old"}', values: 60x1700}
      - {series: 'windlass_backup_schedule_last_success_timestamp_seconds{namespace="t", schedule="none"}', values: 0x1700}
      - {series: 'windlass_waiting_since_seconds{controller="backup-schedule", object="t/old", reason="Paused"}', values: 0x1700}
      - {series: 'windlass_waiting_since_seconds{controller="backup-schedule", object="t/none", reason="Paused"}', values: 0x1700}
    promql_expr_test:
      - {expr: *firing, eval_time: 25h}
      - expr: *firing
        eval_time: 27h
        exp_samples:
          - {labels: '{alertname="WindlassBackupStale", namespace="s", schedule="old"}', value: 1}
          - {labels: '{alertname="WindlassBackupNeverSucceeded", namespace="s", schedule="none"}', value: 1}

  - name: a log may trail by minutes
    interval: 1m
    input_series:
      - *scraped
      - {series: 'windlass_backup_schedule_log_checkpoint_lag_seconds{schedule="stuck"}', values: 0+60x30}
      - {series: 'windlass_backup_schedule_log_checkpoint_lag_seconds{schedule="good"}', values: 300x30}
    promql_expr_test:
      - {expr: *firing, eval_time: 25m, exp_samples: [{labels: '{alertname="WindlassBackupLogStalled", schedule="stuck"}', value: 1}]}

  - name: a Karmada has time to install, and to renew its certificates
    interval: 1m
    input_series:
      - *scraped
      - {series: 'windlass_karmada_ready{name="broken"}', values: 0x20}
      - {series: 'windlass_karmada_ready{name="new"}', values: _x10 0x10}
      - {series: 'windlass_karmada_ready{name="good"}', values: 1x20}
      - {series: 'windlass_karmada_certificate_expiry_timestamp_seconds{name="13-days"}', values: 1123200x20}
      - {series: 'windlass_karmada_certificate_expiry_timestamp_seconds{name="29-days"}', values: 2505600x20}
    promql_expr_test:
      - expr: *firing
        eval_time: 20m
        exp_samples:
          - {labels: '{alertname="WindlassKarmadaNotReady", name="broken"}', value: 1}
          - {labels: '{alertname="WindlassKarmadaCertificateExpiring", name="13-days"}', value: 1}
