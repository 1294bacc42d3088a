apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: ztunnel
spec:
  selector:
    matchLabels: {app: ztunnel}
  template:
    metadata:
      labels: {app: ztunnel}
    spec:
      containers:
        - name: istio-proxy
          image: {{ .Values.global.hub }}/ztunnel:{{ .Values.tag | default .Values.global.tag }}
