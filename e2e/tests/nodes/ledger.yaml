# A pod that no drain may evict.
apiVersion: v1
kind: Pod
metadata:
  name: ledger
  labels: {app: ledger}
spec:
  nodeName: NODE
  containers:
    - name: idle
      image: localhost/busybox:test
      command: [sh, -c, "trap exit TERM; sleep infinity & wait"]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: keep-the-books
spec:
  minAvailable: 1
  selector:
    matchLabels: {app: ledger}
