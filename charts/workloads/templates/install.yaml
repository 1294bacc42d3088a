{{- $args := list
  (printf "--controllers=%s" (include "workloads.controllers" .))
  "install"
  (printf "--conversion-service=%s/%s" .Release.Namespace (include "windlass.name" .)) -}}
{{- with include "workloads.crds" . | fromJsonArray -}}
{{ include "windlass.install" (dict "root" $ "crds" . "args" $args) }}
{{- end }}
