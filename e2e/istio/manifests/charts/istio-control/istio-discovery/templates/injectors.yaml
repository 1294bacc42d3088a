{{- $suffix := ternary "" (printf "-%s" .Values.revision) (empty .Values.revision) }}
{{- /* The first, with no name, is the revision's own. */}}
{{- range $tag := prepend .Values.revisionTags "" }}
{{- $choice := $tag | default $.Values.revision | default "default" }}
{{- $selectors := dict "rev.namespace" (dict "istio.io/rev" $choice) }}
{{- if eq $choice "default" }}{{ $_ := set $selectors "namespace" (dict "istio-injection" "enabled") }}{{ end }}
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata:
  name: {{ if $tag }}istio-revision-tag-{{ $tag }}{{ else }}istio-sidecar-injector{{ $suffix }}{{ end }}
  labels:
    app: sidecar-injector
    {{- with $tag }}
    istio.io/tag: {{ . }}
    {{- end }}
webhooks:
  {{- range $prefix, $labels := $selectors }}
  - name: {{ $prefix }}.sidecar-injector.istio.io
    clientConfig:
      service: {name: istiod{{ $suffix }}, namespace: {{ $.Release.Namespace }}, path: /inject}
    rules:
      - {operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}
    namespaceSelector:
      matchLabels: {{ toJson $labels }}
      {{- if eq $prefix "rev.namespace" }}
      matchExpressions: [{key: istio-injection, operator: DoesNotExist}]
      {{- end }}
    failurePolicy: Fail
    sideEffects: None
    admissionReviewVersions: [v1]
  {{- end }}
{{- end }}
