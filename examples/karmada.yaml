# A Karmada control plane whose data outlives its pods. It needs a default StorageClass.
#
#   kubectl apply --filename examples/karmada.yaml
#   kubectl wait karmada/fleet --for=condition=Ready --timeout=5m
#   kubectl get secret fleet-karmada-admin-config --output 'jsonpath={.data.karmada\.config}' | base64 --decode >fleet.kubeconfig
#   kubectl port-forward service/fleet-karmada-apiserver 5443 &
#   kubectl --kubeconfig fleet.kubeconfig --server https://localhost:5443 get clusters
#
# Every pod has the priority class system-node-critical unless its component names another in priorityClassName.
# It may therefore preempt other pods, and some clusters admit it only in a namespace with a ResourceQuota for that class.
apiVersion: operator.karmada.io/v1alpha1
kind: Karmada
metadata:
  name: fleet
spec:
  components:
    etcd:
      local:
        # Neither can change later. Three members survive the loss of one.
        replicas: 1
        volumeData:
          volumeClaim:
            spec:
              accessModes: [ReadWriteOnce]
              resources:
                requests: {storage: 4Gi}
    karmadaAPIServer:
      # Member clusters that pull, and clients outside this cluster, need NodePort or LoadBalancer.
      serviceType: ClusterIP
