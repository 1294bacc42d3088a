{{- $configurations := list -}}
{{- range $name, $_ := .Values.controllers }}{{ $configurations = append $configurations (printf "%s-%s" $.Values.webhooks.prefix $name) }}{{ end -}}
{{- $chosen := list -}}
{{- range include "workloads.controllers" . | splitList "," }}{{ $chosen = append $chosen (printf "%s-%s" $.Values.webhooks.prefix .) }}{{ end -}}
{{- $converted := without (include "workloads.crds" . | fromJsonArray) "clonesets.apps.kruise.io" "podunavailablebudgets.policy.kruise.io" -}}
{{- $name := printf "%s:webhooks" (include "windlass.clusterName" .) -}}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $name }}
  labels: {{- include "windlass.labels" . | nindent 4 }}
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: {{ $name }}
subjects:
  - kind: ServiceAccount
    name: {{ include "windlass.name" . }}
    namespace: {{ .Release.Namespace | quote }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $name }}
  labels: {{- include "windlass.labels" . | nindent 4 }}
rules:
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    verbs: [get, list, watch]
  # They are made by server-side apply, for which `create` can be limited to a name.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: {{ toJson $chosen }}
    verbs: [create, patch]
  # Also those of a controller that has been turned off.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: {{ toJson $configurations }}
    verbs: [delete]
  # It owns the configurations and the Secret.
  - apiGroups: [rbac.authorization.k8s.io]
    resources: [clusterroles]
    resourceNames: [{{ include "windlass.clusterName" . | quote }}]
    verbs: [list, watch]
  {{- with $converted }}
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: {{ toJson . }}
    verbs: [get, list, watch, patch]
  {{- end }}
  # The takeover empties upstream's configurations, once it has seen which kinds are in use.
  - apiGroups: [admissionregistration.k8s.io]
    resources: [mutatingwebhookconfigurations, validatingwebhookconfigurations]
    resourceNames: [kruise-mutating-webhook-configuration, kruise-validating-webhook-configuration]
    verbs: [patch]
  - apiGroups: [apps.kruise.io, policy.kruise.io]
    resources: ["*"]
    verbs: [list, watch]
---
{{ include "windlass.role" (dict "root" . "namespace" .Release.Namespace "name" "certificate") }}
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [{{ include "workloads.secret" . | quote }}]
    verbs: [list, watch{{ if not .Values.featureGates.EnableExternalCerts }}, patch{{ end }}]
{{- if not .Values.featureGates.EnableExternalCerts }}
  # RBAC cannot limit this `create` to a name.
  - apiGroups: [""]
    resources: [secrets]
    verbs: [create]
---
{{ include "windlass.role" (dict "root" . "namespace" (include "workloads.upstreamNamespace" .) "name" "upstream-ca") }}
  - apiGroups: [""]
    resources: [secrets]
    resourceNames: [kruise-webhook-certs]
    verbs: [get]
{{- end }}
