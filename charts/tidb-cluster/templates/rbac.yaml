{{ include "windlass.members.rbac" (dict "root" . "resource" "tidbclusters") }}
  # TiKV's GC is kept off during a point-in-time restore. The CRD need not be installed.
  - apiGroups: [pingcap.com]
    resources: [restores]
    verbs: [list, watch]
  # Root's first password is the one Secret that is created.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
  - apiGroups: [pingcap.com]
    resources: [tidbinitializers, tidbclusterautoscalers]
    verbs: [get, list, watch, patch]
  - apiGroups: [pingcap.com]
    resources: [tidbinitializers/finalizers, tidbclusterautoscalers/finalizers]
    verbs: [update]
  - apiGroups: [batch]
    resources: [jobs]
    verbs: [get, list, watch, create]
  {{- if (.Values.featureGates | default dict).AutoScaling }}
  # Each autoscaled group is a TidbCluster.
  - apiGroups: [pingcap.com]
    resources: [tidbclusters]
    verbs: [create, delete]
  {{- end }}
