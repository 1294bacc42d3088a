{{- $suffix := ternary "" (printf "-%s" .Values.revision) (empty .Values.revision) }}
{{- $selector := dict "app" "istiod" "istio.io/rev" (.Values.revision | default "default") | toJson }}
{{- if not (has .Values.pilot.mood (list "calm" "bold")) }}{{ fail "unknown mood" }}{{ end }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: istiod{{ $suffix }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: istiod{{ $suffix }}-{{ .Release.Namespace }}
rules:
  - {apiGroups: [""], resources: [nodes], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: istiod{{ $suffix }}-{{ .Release.Namespace }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: istiod{{ $suffix }}-{{ .Release.Namespace }}}
subjects:
  - {kind: ServiceAccount, name: istiod{{ $suffix }}, namespace: {{ .Release.Namespace }}}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: istio{{ $suffix }}
  labels: {install.operator.istio.io/owning-resource: unknown}
data:
  mesh: {{ toJson .Values.meshConfig | quote }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: istiod{{ $suffix }}
spec:
  selector:
    matchLabels: {{ $selector }}
  template:
    metadata:
      labels: {{ $selector }}
      annotations:
    spec:
      serviceAccountName: istiod{{ $suffix }}
      hostNetwork: false
      tolerations: []
      containers:
        - name: discovery
          image: {{ .Values.global.hub }}/pilot:{{ .Values.pilot.tag | default .Values.global.tag }}
          ports: [{containerPort: 15017}]
          # The server respells these.
          resources: {requests: {cpu: 0.01, memory: 1024Ki}}
          env:
            - {name: REVISION, value: {{ .Values.revision | quote }}}
            {{- range $name, $value := .Values.pilot.env }}
            - {name: {{ $name }}, value: {{ quote $value }}}
            {{- end }}
---
apiVersion: v1
kind: Service
metadata:
  name: istiod{{ $suffix }}
spec:
  selector: {{ $selector }}
  ports: [{name: https-webhook, port: 443, targetPort: 15017}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: istio-validator{{ $suffix }}
webhooks:
  - name: rev.validation.istio.io
    clientConfig:
      service: {name: istiod{{ $suffix }}, namespace: {{ .Release.Namespace }}, path: /validate}
    rules:
      - {operations: [CREATE, UPDATE], apiGroups: [security.istio.io], apiVersions: ["*"], resources: ["*"]}
    failurePolicy: Ignore
    sideEffects: None
    admissionReviewVersions: [v1]
