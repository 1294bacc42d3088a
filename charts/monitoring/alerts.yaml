# A plain Prometheus rule file. It expects the labels that templates/pod-monitor.yaml gives.
# Most rules aggregate the pod away, so that an alert stays the same one under a new leader.
groups:
  - name: windlass-controllers
    rules:
      - alert: WindlassNotScraped
        expr: absent(up{job=~"windlass/.+"})
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Prometheus finds no Windlass pod, so no other Windlass alert can fire.
          description: Check the chart's podMonitor.namespaces, and that Prometheus selects the PodMonitor.

      - alert: WindlassControllerDown
        expr: max by (namespace, job) (up{job=~"windlass/.+", job!="windlass/machine-config-agent"}) == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: No replica of {{ $labels.job }} answers.
          description: Run `kubectl get pods --namespace {{ $labels.namespace }} --selector app.kubernetes.io/part-of=windlass`.

      - alert: WindlassNoLeader
        # A replica reports on no lock until its caches are full.
        expr: |
          max by (namespace, job, name) (leader_election_master_status{job=~"windlass/.+"}) == 0
          or (
            max by (namespace, job) (windlass_build_info{job=~"windlass/.+", job!="windlass/machine-config-agent"})
            unless on (namespace, job) leader_election_master_status
          )
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.job }} runs, but changes nothing."
          description: >-
            {{ if $labels.name }}No replica holds the lock {{ $labels.name }}. The log names its holder, which may be the
            replaced operator.{{ else }}No replica stands for election. The log names any kind that it cannot list.{{ end }}

      - alert: WindlassReconcileErrors
        # A failed pass is retried at least once a minute, so one failing object keeps this true.
        expr: sum by (namespace, job, controller) (rate(controller_runtime_reconcile_errors_total{job=~"windlass/.+"}[5m])) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Passes of {{ $labels.controller }} keep failing.
          description: Run `kubectl get events --all-namespaces --field-selector reason=ReconcileFailed` for the objects and causes.

      - alert: WindlassPanicked
        expr: |
          sum by (namespace, job) (increase(controller_runtime_reconcile_panics_total{job=~"windlass/.+"}[15m])) > 0
          or sum by (namespace, job) (increase(controller_runtime_webhook_panics_total{job=~"windlass/.+"}[15m])) > 0
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.job }} panicked over an object."
          description: Other objects are still served. This is a bug in Windlass; report it with the pod's log.

  - name: windlass-waits
    rules:
      - alert: WindlassObjectBlocked
        # Waits that seldom end without a person. `namespace` becomes the object's, for routing.
        expr: |
          label_replace(time() - max by (namespace, controller, object, reason) (
            windlass_waiting_since_seconds{reason=~"InvalidSpec|FailedValidation|ValidationError|Undecodable|NameTaken|WriteFailed"}
            or windlass_waiting_since_seconds{reason=~"AgentMissing|LastNodeInService|NoTarget|RenderDegraded|SelectingAll"}
            or windlass_waiting_since_seconds{reason=~"PDUnreachable|QuorumAtRisk|ScaleInRefused|VolumeUnchangeable"}
            or windlass_waiting_since_seconds{reason=~"ClusterMissing|SecretMissing|SecretIncomplete|JobInTheWay|JobPending"}
            or windlass_waiting_since_seconds{reason=~"GcLifeTimeRaised|LogBackupEnded|LogBackupInTheWay|SharedPrefix"}
            or windlass_waiting_since_seconds{reason=~"PKIMissing|PKIUnusable|EtcdWouldLoseData|EtcdLayoutFixed|VersionSkew"}
            or windlass_waiting_since_seconds{reason=~"NotInPlace|ClaimMismatched|PodFailed|NeverDue"}
            or windlass_waiting_since_seconds{reason=~"ChartsUnavailable|RenderFailed|Refused|Contested|InjectorsOverlap|WouldRestart"}
          ) > 15 * 60, "namespace", "$1", "object", "(.+)/.+")
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.object }} needs attention: {{ $labels.reason }}."
          # The kind follows from the controller's name.
          description: &why >-
            It has waited for {{ $value | humanizeDuration }}. Run `windlass why {{ $labels.controller
            | reReplaceAll "^machine-config-(render|node)$" "machineconfigpool" | reReplaceAll "^machine-config-.*" "node"
            | reReplaceAll "^istio.*" "istiooperator" | reReplaceAll "(-operator)?-controller$|-" ""
            | reReplaceAll "^(statefulset|daemonset)$" "${1}.apps.kruise.io"
            }}/{{ $labels.object | reReplaceAll "(.+)/(.+)" "$2 --namespace $1" }}`.

      - alert: WindlassObjectStalled
        # Any other wait, unless it was asked for, lasts as long as a job does, or has an alert of its own.
        expr: |
          label_replace(time() - max by (namespace, controller, object, reason) (windlass_waiting_since_seconds{
            reason!~"Paused|Partition|Ignored|LifecycleHook|WithoutEffect|NotOwned|NotUpgradablePods|NoNode|RevisionInUse",
            reason!~"JobRunning|BackupRunning|CompactionRunning|GroupBusy|GroupTurn|DataInUse|StillActive|Parallelism",
            reason!~"OutsideWindow|NodeHeld|NodeDegraded|CoolingDown",
            controller!="machine-config-drain", controller!="machine-config-agent"
          }) > 3 * 3600, "namespace", "$1", "object", "(.+)/.+")
          unless on (controller, object, reason) ALERTS{alertname="WindlassObjectBlocked"}
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.object }} makes no progress: {{ $labels.reason }}."
          description: *why

  - name: windlass-nodes
    rules:
      - alert: WindlassDrainOverdue
        expr: max by (namespace, node) (mcc_drain_err{job=~"windlass/.+"}) > 0
        labels: {severity: warning}
        annotations:
          summary: Node {{ $labels.node }} has been draining for over an hour.
          description: It stays cordoned, and holds up its pool. Run `windlass why node/{{ $labels.node }}`.

      - alert: WindlassNodeDegraded
        expr: count by (namespace, node) (mcd_state{job=~"windlass/.+", state=~"Degraded|Unreconcilable"})
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: Node {{ $labels.node }} has drifted from its config, or cannot take the next.
          description: It counts against its pool's budget. Run `windlass why node/{{ $labels.node }}`.

      - alert: WindlassAgentDown
        expr: max by (namespace, node) (up{job="windlass/machine-config-agent"}) == 0
        # Long enough for a reboot, and for the watchdog to revert a change and reboot again.
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: The agent on node {{ $labels.node }} does not answer.
          description: The node may not have come back from a reboot. Run `windlass why node/{{ $labels.node }}`.

  - name: windlass-backups
    rules:
      - alert: WindlassBackupStale
        expr: |
          time() - max by (namespace, schedule) (windlass_backup_schedule_last_success_timestamp_seconds > 0) > 26 * 3600
          unless on (namespace, schedule) label_replace(label_replace(
            windlass_waiting_since_seconds{controller="backup-schedule", reason="Paused"},
            "namespace", "$1", "object", "(.+)/.+"), "schedule", "$1", "object", ".+/(.+)")
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The newest good snapshot of {{ $labels.namespace }}/{{ $labels.schedule }} is {{ $value | humanizeDuration }} old.
          description: &snapshots >-
            Run `kubectl get backups --namespace {{ $labels.namespace }}` for those that failed, and
            `windlass why backupschedule/{{ $labels.schedule }} --namespace {{ $labels.namespace }}` if none was started.

      - alert: WindlassBackupNeverSucceeded
        # The range spans a change of leader, which would otherwise start the 26 hours again.
        expr: |
          max by (namespace, schedule) (max_over_time(windlass_backup_schedule_last_success_timestamp_seconds[10m])) == 0
          unless on (namespace, schedule) label_replace(label_replace(
            windlass_waiting_since_seconds{controller="backup-schedule", reason="Paused"},
            "namespace", "$1", "object", "(.+)/.+"), "schedule", "$1", "object", ".+/(.+)")
        for: 26h
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.namespace }}/{{ $labels.schedule }} has no good snapshot."
          description: *snapshots

      - alert: WindlassBackupLogStalled
        expr: max by (namespace, schedule) (windlass_backup_schedule_log_checkpoint_lag_seconds) > 15 * 60
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The log backup of {{ $labels.namespace }}/{{ $labels.schedule }} is {{ $value | humanizeDuration }} behind.
          description: >-
            Later writes cannot be restored. Run `windlass why backup/log-{{ $labels.schedule }} --namespace {{ $labels.namespace }}`.

  - name: windlass-karmada
    rules:
      - alert: WindlassKarmadaNotReady
        expr: max by (namespace, name) (windlass_karmada_ready) == 0
        for: 15m
        labels: {severity: critical}
        annotations:
          summary: The Karmada control plane {{ $labels.namespace }}/{{ $labels.name }} is not Ready.
          description: Run `windlass why karmada/{{ $labels.name }} --namespace {{ $labels.namespace }}`.

      - alert: WindlassKarmadaCertificateExpiring
        expr: max by (namespace, name) (windlass_karmada_certificate_expiry_timestamp_seconds) - time() < 14 * 86400
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: A certificate of {{ $labels.namespace }}/{{ $labels.name }} has less than two weeks left.
          description: >-
            Its renewal is held up, or it is a CA. See the condition CertificatesValid, and run
            `windlass why karmada/{{ $labels.name }} --namespace {{ $labels.namespace }}`.
