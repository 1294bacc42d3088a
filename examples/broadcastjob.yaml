# Prints each node's kernel version, on a quarter of the nodes at a time. The job goes an hour after it ends.
apiVersion: apps.kruise.io/v1beta1
kind: BroadcastJob
metadata:
  name: kernel-survey
spec:
  parallelism: 25%
  failurePolicy:
    type: Continue
  completionPolicy:
    activeDeadlineSeconds: 900
    ttlSecondsAfterFinished: 3600
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: survey
          image: docker.io/library/busybox:1.37
          command: [uname, -r]
