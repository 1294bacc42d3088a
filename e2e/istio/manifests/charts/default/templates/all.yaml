apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: istiod-default-validator
  labels: {istio.io/tag: default}
webhooks:
  - name: validation.istio.io
    clientConfig:
      service:
        name: istiod{{ with .Values.revision }}-{{ . }}{{ end }}
        namespace: {{ .Values.global.istioNamespace }}
        path: /validate
    rules:
      - {operations: [CREATE, UPDATE], apiGroups: [security.istio.io], apiVersions: ["*"], resources: ["*"]}
    failurePolicy: Ignore
    sideEffects: None
    admissionReviewVersions: [v1]
