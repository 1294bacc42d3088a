apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfigPool
metadata:
  name: solo
  labels: {pool: solo}
spec:
  machineConfigSelector:
    matchExpressions:
      - {key: machineconfiguration.openshift.io/role, operator: In, values: [worker, solo]}
  nodeSelector:
    matchLabels:
      node-role.kubernetes.io/solo: ""
