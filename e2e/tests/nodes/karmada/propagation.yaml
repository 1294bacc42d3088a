apiVersion: policy.karmada.io/v1alpha1
kind: PropagationPolicy
metadata: {name: NAME, namespace: default}
spec:
  resourceSelectors:
    - {apiVersion: apps/v1, kind: Deployment, name: NAME}
  placement:
    clusterAffinity: {clusterNames: [harbour]}
---
apiVersion: work.karmada.io/v1alpha2
kind: ResourceBinding
metadata: {name: NAME, namespace: default}
spec:
  resource: {apiVersion: apps/v1, kind: Deployment, namespace: default, name: NAME}
