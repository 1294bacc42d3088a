#!/bin/sh
# Sizes the kubelet's systemReserved for this host. It runs before each start of the kubelet.
set -eu
drop_in=$1
cpus=${2:-$(getconf _NPROCESSORS_ONLN)}
read -r _ kibibytes _ <"${3:-/proc/meminfo}"

# Each band of whole GiB gives up its own percentage.
left=$((kibibytes / 1048576))
hundredths=0
for band in 4:25 4:20 8:10 112:6 "$left:2"; do
  size=${band%:*}
  part=$((left < size ? left : size))
  hundredths=$((hundredths + part * ${band#*:}))
  left=$((left - part))
done
millicores=$(((60 + 12 * (cpus - 1) + 5) / 10 * 10))

mkdir -p "${drop_in%/*}"
cat >"$drop_in" <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
systemReserved:
  cpu: $((millicores < 500 ? 500 : millicores))m
  memory: $(((hundredths + 50) / 100))Gi
  ephemeral-storage: 1Gi
END
