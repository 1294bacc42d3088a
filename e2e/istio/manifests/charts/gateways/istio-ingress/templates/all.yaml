{{- $gateway := index .Values.gateways "istio-ingressgateway" }}
{{- $labels := merge (dict "app" $gateway.name) $gateway.labels }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $gateway.name }}-service-account
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $gateway.name }}
spec:
  selector:
    matchLabels: {{ toJson $labels }}
  template:
    metadata:
      {{- $revision := .Values.revision | default "default" }}
      labels: {{ merge (dict "service.istio.io/canonical-name" $gateway.name "istio.io/rev" $revision) $labels | toJson }}
    spec:
      serviceAccountName: {{ $gateway.name }}-service-account
      containers:
        - name: istio-proxy
          image: {{ .Values.global.hub }}/proxyv2:{{ .Values.global.tag }}
          env: [{name: KUBERNETES, value: {{ .Capabilities.KubeVersion.Version }}}]
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $gateway.name }}
spec:
  type: {{ $gateway.type }}
  selector: {{ toJson $labels }}
  ports: {{ toJson $gateway.ports }}
---
{{- if $gateway.autoscaleEnabled }}
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: {{ $gateway.name }}
spec:
  maxReplicas: 5
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: {{ $gateway.name }}}
{{- end }}
---
{{- if semverCompare ">=1.24.0" .Chart.Version }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: {{ $gateway.name }}
spec:
  podSelector:
    matchLabels: {{ toJson $labels }}
  policyTypes: [Ingress]
  ingress: [{}]
{{- else }}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: {{ $gateway.name }}
spec:
  minAvailable: 1
  selector:
    matchLabels: {{ toJson $labels }}
{{- end }}
