{{/*
A leader-elected controller: its Deployment, its PodDisruptionBudget and the rights to its two Leases.

Takes a dict:
  root               the chart's context
  upstreamLease      the name of the replaced operator's lock
  upstreamEndpoints  optional: true if some of its releases keep that lock in an Endpoints object
  lease              optional: the default name of its own Lease, in place of windlass-<chart>
  args               optional: the controller's own flags
  volumes            optional: volume sources by name, each mounted read-only at /<name>
  tmpSize            optional: the room in /tmp, its one writable folder, in place of 64Mi
  webhooks           optional: the `port` that they are served on, and `shutdownDelaySeconds`
*/}}
{{- define "windlass.controller" -}}
{{- $upstreamLease := .upstreamLease -}}
{{- $upstreamEndpoints := .upstreamEndpoints -}}
{{- $ownLease := .lease | default (printf "windlass-%s" .root.Chart.Name) -}}
{{- $ownArgs := .args | default list -}}
{{- $volumes := .volumes | default dict -}}
{{- $tmpSize := .tmpSize | default "64Mi" -}}
{{- $webhooks := .webhooks -}}
{{- with .root -}}
{{- $election := .Values.leaderElection -}}
{{- $lease := $election.leaseName | default $ownLease -}}
{{- $lockNamespace := $election.upstreamNamespace | default .Release.Namespace -}}
{{- $args := list
  (printf "--leader-elect-resource-name=%s" $lease)
  (printf "--resourcelock-namespace=%s" $lockNamespace) -}}
apiVersion: apps/v1
kind: Deployment
{{ include "windlass.metadata" . }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {{- include "windlass.selectorLabels" . | nindent 6 }}
  template:
    {{- include "windlass.podMetadata" . | nindent 4 }}
    spec:
      serviceAccountName: {{ include "windlass.name" . }}
      {{- include "windlass.placement" . | nindent 6 }}
      # Only a preference: an evicted replica that found no node would hold up the next drain.
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {{- include "windlass.selectorLabels" . | nindent 14 }}
      containers:
        - {{ include "windlass.container" (dict "root" . "args" (concat $args $ownArgs) "webhooks" $webhooks) | indent 10 | trim }}
          {{- include "windlass.restricted" . | nindent 10 }}
          # Heap profiles pass through a temporary file.
          volumeMounts:
            - {name: tmp, mountPath: /tmp}
            {{- range $name, $_ := $volumes }}
            - {name: {{ $name }}, mountPath: /{{ $name }}, readOnly: true}
            {{- end }}
      volumes:
        - name: tmp
          emptyDir: {sizeLimit: {{ $tmpSize }}}
        {{- range $name, $source := $volumes }}
        - name: {{ $name }}
          {{- toYaml $source | nindent 10 }}
        {{- end }}
{{- if .Values.podDisruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "windlass.metadata" . }}
spec:
  # Neither a lone replica nor a broken one can block a drain.
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "windlass.selectorLabels" . | nindent 6 }}
{{- end }}
---
{{ include "windlass.role" (dict "root" . "namespace" $lockNamespace "name" "leases") }}
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [{{ $lease | quote }}, {{ $upstreamLease | quote }}]
    verbs: [get, list, watch, patch]
  # RBAC cannot limit `create` to a name.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create]
  {{- if $upstreamEndpoints }}
  - apiGroups: [""]
    resources: [endpoints]
    resourceNames: [{{ $upstreamLease | quote }}]
    verbs: [get, list, watch, patch]
  - apiGroups: [""]
    resources: [endpoints]
    verbs: [create]
  {{- end }}
{{- end -}}
{{- end }}
