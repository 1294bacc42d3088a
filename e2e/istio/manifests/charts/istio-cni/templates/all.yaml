apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: istio-cni-node
spec:
  selector:
    matchLabels: {app: istio-cni-node}
  template:
    metadata:
      labels: {app: istio-cni-node}
    spec:
      containers:
        - name: install-cni
          image: {{ .Values.global.hub }}/install-cni:{{ .Values.global.tag }}
