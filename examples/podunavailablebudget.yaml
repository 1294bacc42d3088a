# Keeps all but one pod of the CloneSet in cloneset.yaml available, whoever deletes or evicts them.
apiVersion: policy.kruise.io/v1alpha1
kind: PodUnavailableBudget
metadata:
  name: storefront
spec:
  targetRef:
    apiVersion: apps.kruise.io/v1alpha1
    kind: CloneSet
    name: storefront
  maxUnavailable: 1
