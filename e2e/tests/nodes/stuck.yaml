# Pods that cannot start.
apiVersion: v1
kind: Pod
metadata: {name: no-image}
spec:
  containers:
    - {name: main, image: "localhost/absent:1", imagePullPolicy: Never}
---
apiVersion: v1
kind: Pod
metadata: {name: no-variable}
spec:
  containers:
    - name: main
      image: localhost/busybox:test
      command: [sleep, infinity]
      envFrom: [{secretRef: {name: absent}}]
---
apiVersion: v1
kind: Pod
metadata: {name: no-volume}
spec:
  volumes: [{name: keys, secret: {secretName: absent}}]
  containers:
    - name: main
      image: localhost/busybox:test
      command: [sleep, infinity]
      volumeMounts: [{name: keys, mountPath: /keys}]
