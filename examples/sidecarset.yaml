# Each new pod with the label `logs: shipped` gets this container. Change its image and apply again: the running pods
# get the new one, a tenth at a time, and their own containers go on running.
apiVersion: apps.kruise.io/v1beta1
kind: SidecarSet
metadata:
  name: log-shipper
spec:
  selector:
    matchLabels: {logs: shipped}
  updateStrategy:
    maxUnavailable: 10%
  containers:
    - name: log-shipper
      image: docker.io/library/busybox:1.36.1
      command: [tail, -F, /var/log/app/current]
      volumeMounts:
        # A pod that has a volume of this name keeps its own, and so shares it with the sidecar.
        - {name: logs, mountPath: /var/log/app}
      resourcesPolicy:
        targetContainersMode: sum
        resourcesExpr:
          requests: {cpu: "max(cpu * 5%, 10m)", memory: 16Mi}
  volumes:
    - name: logs
      emptyDir: {}
