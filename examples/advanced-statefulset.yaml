# Pods archive-0, archive-2 and archive-3. Change the image and apply again: each restarts its container, highest first.
apiVersion: apps.kruise.io/v1beta1
kind: StatefulSet
metadata:
  name: archive
spec:
  replicas: 3
  reserveOrdinals: [1]
  serviceName: archive
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app: archive}
  updateStrategy:
    type: RollingUpdate
    rollingUpdate:
      podUpdatePolicy: InPlaceIfPossible
  template:
    metadata:
      labels: {app: archive}
    spec:
      # A StatefulSet has to ask for this gate itself.
      readinessGates:
        - conditionType: InPlaceUpdateReady
      containers:
        - name: web
          image: docker.io/library/httpd:2.4.62
          readinessProbe:
            httpGet: {path: /, port: 80}
          volumeMounts:
            - {name: data, mountPath: /srv/archive}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
