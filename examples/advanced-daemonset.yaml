# A pod on each node. A new image reaches only the nodes labelled canary=true, until the selector is removed.
apiVersion: apps.kruise.io/v1beta1
kind: DaemonSet
metadata:
  name: mirror
spec:
  selector:
    matchLabels: {app: mirror}
  minReadySeconds: 5
  updateStrategy:
    type: RollingUpdate
    rollingUpdate:
      rollingUpdateType: InPlaceIfPossible
      maxUnavailable: 10%
      selector:
        matchLabels: {canary: "true"}
  template:
    metadata:
      labels: {app: mirror}
    spec:
      containers:
        - name: web
          image: docker.io/library/httpd:2.4.62
          readinessProbe:
            httpGet: {path: /, port: 80}
