# Change the image and apply again: each pod keeps its name, address and volume, and only its container restarts.
apiVersion: apps.kruise.io/v1alpha1
kind: CloneSet
metadata:
  name: storefront
spec:
  replicas: 4
  selector:
    matchLabels: {app: storefront}
  updateStrategy:
    type: InPlaceIfPossible
    maxUnavailable: 1
    # Time for load balancers to drop a pod before its container stops.
    inPlaceUpdateStrategy: {gracePeriodSeconds: 5}
  template:
    metadata:
      labels: {app: storefront}
    spec:
      containers:
        - name: web
          image: docker.io/library/httpd:2.4.62
          readinessProbe:
            httpGet: {path: /, port: 80}
          volumeMounts:
            - {name: cache, mountPath: /var/cache/storefront}
  volumeClaimTemplates:
    - metadata: {name: cache}
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 1Gi}
