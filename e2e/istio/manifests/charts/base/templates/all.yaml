{{- $kinds := list "VirtualService" }}
{{- if semverCompare ">=1.24.0" .Chart.Version }}{{ $kinds = append $kinds "Sidecar" }}{{ end }}
{{- range $kinds }}
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: {{ lower . }}s.networking.istio.io
spec:
  group: networking.istio.io
  scope: Namespaced
  names: {kind: {{ . }}, plural: {{ lower . }}s}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}
---
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: istio-reader-service-account
