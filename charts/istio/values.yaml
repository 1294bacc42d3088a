image:
  # Empty means global.image.registry, or else "localhost": an image already loaded on the nodes.
  registry: ""
  repository: windlass-istio
  # Empty means global.image.tag, or else the chart's appVersion.
  tag: ""
  # Takes the place of the tag.
  digest: ""
  pullPolicy: IfNotPresent
# Empty means global.imagePullSecrets.
imagePullSecrets: []

# Where IstioOperators are served; empty means everywhere. Whoever may write one there can, through its overlays,
# give themselves any right in the cluster.
watchedNamespaces: [istio-system]
# Serve only the IstioOperators with this spec.revision. Empty means all, so no other release may run beside this one.
revision: ""
# Go on with a warning when validation fails or injectors overlap.
force: false
# How long a workload may be unready before its component shows ERROR.
readyTimeout: 5m

# Any volume source that holds <version>/manifests, as in Istio's release archives, readable by the user 65532.
# Such as {persistentVolumeClaim: {claimName: istio-charts}}.
chartsVolume: {}
# The version of a new installation that asks for none, such as "1.30.3". Empty means the newest in chartsVolume.
defaultVersion: ""
# The images' registry and path when a resource gives no hub. Empty means the release's own.
defaultHub: ""

# Download a version that is not in chartsVolume. Each pod keeps its own copy, for as long as it lives.
download: true
# Where <version>/istio-<version>-linux-amd64.tar.gz is downloaded from. Empty means Istio's releases on GitHub.
releasesURL: ""
# By version, the SHA-256 that its archive must have, in place of the one published beside it.
releaseChecksums: {}

# One leads. The others keep warm caches and take over when it is evicted.
replicas: 2
podDisruptionBudget:
  enabled: true

leaderElection:
  # Empty means windlass-istio, or windlass-istio-<revision>.
  leaseName: ""
  # Where Istio's operator keeps its Lease, istio-operator-lock[-<revision>], and we ours.
  # Nothing is written while that program holds it.
  # Empty means this release's namespace, so set it for a takeover: upstream's is usually istio-operator.
  upstreamNamespace: ""

crds:
  # Apply the CRD before each install and upgrade.
  install: true

metrics:
  # Serves /metrics, /healthz and /readyz.
  port: 8080

extraArgs: []
extraEnv: []

# While charts are rendered, two helm processes of about 100 MiB each run beside the controller.
resources:
  requests: {cpu: 10m, memory: 64Mi}
  limits: {memory: 512Mi}

# The controller stays outside the mesh, so that it can start and repair one that is down.
podLabels:
  sidecar.istio.io/inject: "false"
  istio.io/dataplane-mode: none
podAnnotations: {}
priorityClassName: system-cluster-critical
nodeSelector:
  kubernetes.io/os: linux
affinity: {}
# While the only worker is drained, the control plane is the one place left to run.
tolerations:
  - {key: node-role.kubernetes.io/control-plane, operator: Exists, effect: NoSchedule}
  - {key: node-role.kubernetes.io/master, operator: Exists, effect: NoSchedule}
