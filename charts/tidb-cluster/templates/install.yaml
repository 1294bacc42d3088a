{{- $crds := list "tidbclusters.pingcap.com" "tidbinitializers.pingcap.com" "tidbclusterautoscalers.pingcap.com" -}}
{{ include "windlass.install" (dict "root" . "crds" $crds) }}
