{{/*
A controller that does a part of tidb-controller-manager's work, with that program's lock and scope.
Takes a dict: `root`, and `flags`, the controller's own as a YAML map. An empty flag is left out.
*/}}
{{- define "windlass.tidb.controller" -}}
{{- $values := .root.Values -}}
{{- $release := $values.leaderElection.upstreamRelease -}}
{{- $shared := dict "cluster-scoped" $values.clusterScoped "helm-release" $release "selector" $values.selector -}}
{{- $args := list -}}
{{- range $flag, $value := merge $shared (fromYaml .flags) -}}
{{- if or (kindIs "bool" $value) $value }}{{ $args = append $args (printf "--%s=%v" $flag $value) }}{{ end -}}
{{- end -}}
{{- $lock := list "tidb-controller-manager" $release | compact | join "-" -}}
{{ include "windlass.controller" (dict "root" .root "args" $args "upstreamLease" $lock "upstreamEndpoints" true) }}
{{- end }}

{{/*
Its Role in the one namespace that it serves when it is not cluster-scoped, which is that of the locks.
Takes a dict: `root`, and the role's `name`. The output ends inside the role's `rules`.
*/}}
{{- define "windlass.tidb.role" -}}
{{- $served := .root.Values.leaderElection.upstreamNamespace | default .root.Release.Namespace -}}
{{ include "windlass.role" (dict "root" .root "namespace" $served "name" .name) }}
{{- end }}

{{/* The cluster-wide rights in effect, as YAML. The flags and the RBAC both come from here, so that they agree. */}}
{{- define "windlass.tidb.permissions" -}}
{{- range $resource, $granted := .Values.clusterPermissions }}
{{ $resource }}: {{ or $.Values.clusterScoped $granted }}
{{- end }}
{{- end }}

{{/* The value of --feature-gates. */}}
{{- define "windlass.tidb.gates" -}}
{{- $gates := list }}
{{- range $gate, $on := .Values.featureGates }}{{ $gates = append $gates (printf "%s=%t" $gate $on) }}{{ end -}}
{{ join "," $gates | quote }}
{{- end }}

{{/* The rule for StatefulSets, native and Advanced. */}}
{{- define "windlass.tidb.setRule" -}}
- apiGroups: [apps, apps.pingcap.com]
  resources: [statefulsets]
  verbs: [get, list, watch, create, patch, delete]
{{- end }}
