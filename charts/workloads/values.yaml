image:
  # Empty means global.image.registry, or else "localhost": an image already loaded on the nodes.
  registry: ""
  repository: windlass-workloads
  # Empty means global.image.tag, or else the chart's appVersion.
  tag: ""
  # Takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
# Empty means global.imagePullSecrets.
imagePullSecrets: []

# Only the CRDs, rights and webhooks of those that are on are installed.
controllers:
  cloneset: true
  statefulset: true
  daemonset: true
  sidecarset: true
  podunavailablebudget: true
  broadcastjob: true
  advancedcronjob: true
  # Keeps the KruisePodReady condition of pods that none of the others own.
  pod-readiness: true

# As kruise-manager's, such as {StatefulSetStartOrdinal: true}. For a takeover, copy those that it runs with.
featureGates: {}

webhooks:
  port: 9876
  # The start of the configurations' names, which decide the order of webhooks: this sorts where upstream's do.
  # Releases that run the same controller each need their own.
  prefix: kruise-windlass
  # Empty means <release>-certs. With the gate EnableExternalCerts, yours: it needs tls.crt, tls.key and ca.crt.
  secretName: ""
  certificateLifetime: 1y
  # How long a replica that is told to stop goes on answering, while the Service lets go of it.
  shutdownDelaySeconds: 5

takeover:
  # Take over from kruise-manager though kinds that no release serves are in use.
  force: false

# One leads. All serve the webhooks and keep warm caches.
replicas: 2
podDisruptionBudget:
  enabled: true

leaderElection:
  # Empty means windlass-workloads. Releases that run different controllers each need their own.
  leaseName: ""
  # Where the Leases, SidecarSets' revisions and kruise-configuration are. No controller runs while kruise-manager leads.
  # Empty means this release's namespace, so set it for a takeover: upstream's is usually kruise-system.
  upstreamNamespace: ""

crds:
  # Apply the CRDs before each install and upgrade.
  install: true

metrics:
  # Serves /metrics, /healthz and /readyz.
  port: 8080

extraArgs: []
extraEnv: []

resources:
  requests: {cpu: 100m, memory: 64Mi}
  limits: {memory: 1Gi}

podLabels: {}
podAnnotations: {}
priorityClassName: system-cluster-critical
nodeSelector:
  kubernetes.io/os: linux
affinity: {}
# While the only worker is drained, the control plane is the one place left to run.
tolerations:
  - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
  - {key: node-role.kubernetes.io/master, operator: Exists, effect: NoSchedule}
