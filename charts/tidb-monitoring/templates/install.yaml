{{- $crds := list "tidbmonitors.pingcap.com" "tidbngmonitorings.pingcap.com" "tidbdashboards.pingcap.com" -}}
{{ include "windlass.install" (dict "root" . "crds" $crds) }}
