apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
healthzBindAddress: 127.0.0.1
healthzPort: 10248
clusterDomain: cluster.local
clusterDNS: [10.200.0.1]
cgroupDriver: cgroupfs
# A renewal every 3 s: the agent waits for one before it calls a change good.
nodeLeaseDurationSeconds: 12
# A changed Secret reaches its pods' files this often, which certificates that live for minutes depend on.
syncFrequency: 10s

# Only the lab's own network can reach this kubelet.
authentication:
  anonymous: {enabled: true}
  webhook: {enabled: false}
authorization: {mode: AlwaysAllow}

# Limits, swap and disk belong to the machine, so the kubelet must take them as they are.
featureGates: {KubeletInUserNamespace: true}
oomScoreAdj: 0
failSwapOn: false
imageGCHighThresholdPercent: 100
evictionHard: {nodefs.available: "0%", imagefs.available: "0%"}
