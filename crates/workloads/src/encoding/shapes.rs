//! The fields of Kubernetes 1.32's pod templates and claims, in the order in which Go writes them.
//!
//! The hashes of running sidecars depend on this table, so it must not follow newer releases.

use super::form::Field::*;
use super::form::Shape;

macro_rules! shapes {
    ($($name:ident { $($field:ident: $kind:expr),* $(,)? })*) => {
        $(pub(super) const $name: Shape = &[$((stringify!($field), $kind)),*];)*
    };
}

shapes! {
    POD_TEMPLATE { metadata: Struct(OBJECT_META), spec: Struct(POD_SPEC) }
    OBJECT_META {
        name: Plain, generateName: Plain, namespace: Plain, selfLink: Plain, uid: Plain, resourceVersion: Plain,
        generation: Plain, creationTimestamp: Nullable, deletionTimestamp: Pointer, deletionGracePeriodSeconds: Pointer,
        labels: Plain, annotations: Plain, ownerReferences: Plain, finalizers: Plain, managedFields: Plain,
    }
    POD_SPEC {
        volumes: List(VOLUME), initContainers: List(CONTAINER), containers: RequiredList(CONTAINER),
        ephemeralContainers: List(CONTAINER), restartPolicy: Plain, terminationGracePeriodSeconds: Pointer,
        activeDeadlineSeconds: Pointer, dnsPolicy: Plain, nodeSelector: Plain, serviceAccountName: Plain,
        serviceAccount: Plain, automountServiceAccountToken: Pointer, nodeName: Plain, hostNetwork: Plain, hostPID: Plain,
        hostIPC: Plain, shareProcessNamespace: Pointer, securityContext: Optional(POD_SECURITY_CONTEXT),
        imagePullSecrets: List(REFERENCE), hostname: Plain, subdomain: Plain, affinity: Optional(AFFINITY),
        schedulerName: Plain, tolerations: List(TOLERATION), hostAliases: List(HOST_ALIAS), priorityClassName: Plain,
        priority: Pointer, dnsConfig: Optional(POD_DNS_CONFIG), readinessGates: List(POD_READINESS_GATE),
        runtimeClassName: Pointer, enableServiceLinks: Pointer, preemptionPolicy: Pointer, overhead: Quantities,
        topologySpreadConstraints: List(TOPOLOGY_SPREAD_CONSTRAINT), setHostnameAsFQDN: Pointer, os: Optional(NAMED),
        hostUsers: Pointer, schedulingGates: List(NAMED), resourceClaims: List(POD_RESOURCE_CLAIM),
        resources: Optional(RESOURCE_REQUIREMENTS),
    }
    VOLUME {
        name: Text, hostPath: Optional(HOST_PATH_VOLUME), emptyDir: Optional(EMPTY_DIR_VOLUME),
        gcePersistentDisk: Optional(GCE_PERSISTENT_DISK_VOLUME),
        awsElasticBlockStore: Optional(AWS_ELASTIC_BLOCK_STORE_VOLUME), gitRepo: Optional(GIT_REPO_VOLUME),
        secret: Optional(SECRET_VOLUME), nfs: Optional(NFS_VOLUME), iscsi: Optional(ISCSI_VOLUME),
        glusterfs: Optional(GLUSTERFS_VOLUME), persistentVolumeClaim: Optional(CLAIM_VOLUME), rbd: Optional(RBD_VOLUME),
        flexVolume: Optional(FLEX_VOLUME), cinder: Optional(CINDER_VOLUME), cephfs: Optional(CEPH_FS_VOLUME),
        flocker: Optional(FLOCKER_VOLUME), downwardAPI: Optional(DOWNWARD_API_VOLUME), fc: Optional(FC_VOLUME),
        azureFile: Optional(AZURE_FILE_VOLUME), configMap: Optional(CONFIG_MAP_VOLUME),
        vsphereVolume: Optional(VSPHERE_VIRTUAL_DISK_VOLUME), quobyte: Optional(QUOBYTE_VOLUME),
        azureDisk: Optional(AZURE_DISK_VOLUME), photonPersistentDisk: Optional(PHOTON_PERSISTENT_DISK_VOLUME),
        projected: Optional(PROJECTED_VOLUME), portworxVolume: Optional(PORTWORX_VOLUME), scaleIO: Optional(SCALE_IO_VOLUME),
        storageos: Optional(STORAGE_OS_VOLUME), csi: Optional(CSI_VOLUME), ephemeral: Optional(EPHEMERAL_VOLUME),
        image: Optional(IMAGE_VOLUME),
    }
    HOST_PATH_VOLUME { path: Text, type: Pointer }
    EMPTY_DIR_VOLUME { medium: Plain, sizeLimit: Quantity }
    GCE_PERSISTENT_DISK_VOLUME { pdName: Text, fsType: Plain, partition: Plain, readOnly: Plain }
    AWS_ELASTIC_BLOCK_STORE_VOLUME { volumeID: Text, fsType: Plain, partition: Plain, readOnly: Plain }
    GIT_REPO_VOLUME { repository: Text, revision: Plain, directory: Plain }
    SECRET_VOLUME { secretName: Plain, items: List(KEY_TO_PATH), defaultMode: Pointer, optional: Pointer }
    KEY_TO_PATH { key: Text, path: Text, mode: Pointer }
    NFS_VOLUME { server: Text, path: Text, readOnly: Plain }
    ISCSI_VOLUME {
        targetPortal: Text, iqn: Text, lun: Number, iscsiInterface: Plain, fsType: Plain, readOnly: Plain, portals: Plain,
        chapAuthDiscovery: Plain, chapAuthSession: Plain, secretRef: Optional(REFERENCE), initiatorName: Pointer,
    }
    REFERENCE { name: Plain }
    GLUSTERFS_VOLUME { endpoints: Text, path: Text, readOnly: Plain }
    CLAIM_VOLUME { claimName: Text, readOnly: Plain }
    RBD_VOLUME {
        monitors: Nullable, image: Text, fsType: Plain, pool: Plain, user: Plain, keyring: Plain,
        secretRef: Optional(REFERENCE), readOnly: Plain,
    }
    FLEX_VOLUME { driver: Text, fsType: Plain, secretRef: Optional(REFERENCE), readOnly: Plain, options: Plain }
    CINDER_VOLUME { volumeID: Text, fsType: Plain, readOnly: Plain, secretRef: Optional(REFERENCE) }
    CEPH_FS_VOLUME {
        monitors: Nullable, path: Plain, user: Plain, secretFile: Plain, secretRef: Optional(REFERENCE), readOnly: Plain,
    }
    FLOCKER_VOLUME { datasetName: Plain, datasetUUID: Plain }
    DOWNWARD_API_VOLUME { items: List(DOWNWARD_API_VOLUME_FILE), defaultMode: Pointer }
    DOWNWARD_API_VOLUME_FILE {
        path: Text, fieldRef: Optional(OBJECT_FIELD_SELECTOR), resourceFieldRef: Optional(RESOURCE_FIELD_SELECTOR),
        mode: Pointer,
    }
    OBJECT_FIELD_SELECTOR { apiVersion: Plain, fieldPath: Text }
    RESOURCE_FIELD_SELECTOR { containerName: Plain, resource: Text, divisor: Divisor }
    FC_VOLUME { targetWWNs: Plain, lun: Pointer, fsType: Plain, readOnly: Plain, wwids: Plain }
    AZURE_FILE_VOLUME { secretName: Text, shareName: Text, readOnly: Plain }
    CONFIG_MAP_VOLUME { name: Plain, items: List(KEY_TO_PATH), defaultMode: Pointer, optional: Pointer }
    VSPHERE_VIRTUAL_DISK_VOLUME { volumePath: Text, fsType: Plain, storagePolicyName: Plain, storagePolicyID: Plain }
    QUOBYTE_VOLUME { registry: Text, volume: Text, readOnly: Plain, user: Plain, group: Plain, tenant: Plain }
    AZURE_DISK_VOLUME {
        diskName: Text, diskURI: Text, cachingMode: Pointer, fsType: Pointer, readOnly: Pointer, kind: Pointer,
    }
    PHOTON_PERSISTENT_DISK_VOLUME { pdID: Text, fsType: Plain }
    PROJECTED_VOLUME { sources: RequiredList(VOLUME_PROJECTION), defaultMode: Pointer }
    VOLUME_PROJECTION {
        secret: Optional(KEY_PROJECTION), downwardAPI: Optional(DOWNWARD_API_PROJECTION),
        configMap: Optional(KEY_PROJECTION), serviceAccountToken: Optional(SERVICE_ACCOUNT_TOKEN_PROJECTION),
        clusterTrustBundle: Optional(CLUSTER_TRUST_BUNDLE_PROJECTION),
    }
    KEY_PROJECTION { name: Plain, items: List(KEY_TO_PATH), optional: Pointer }
    DOWNWARD_API_PROJECTION { items: List(DOWNWARD_API_VOLUME_FILE) }
    SERVICE_ACCOUNT_TOKEN_PROJECTION { audience: Plain, expirationSeconds: Pointer, path: Text }
    CLUSTER_TRUST_BUNDLE_PROJECTION {
        name: Pointer, signerName: Pointer, labelSelector: Optional(LABEL_SELECTOR), optional: Pointer, path: Text,
    }
    LABEL_SELECTOR { matchLabels: Plain, matchExpressions: List(REQUIREMENT) }
    REQUIREMENT { key: Text, operator: Text, values: Plain }
    PORTWORX_VOLUME { volumeID: Text, fsType: Plain, readOnly: Plain }
    SCALE_IO_VOLUME {
        gateway: Text, system: Text, secretRef: Required(REFERENCE), sslEnabled: Plain, protectionDomain: Plain,
        storagePool: Plain, storageMode: Plain, volumeName: Plain, fsType: Plain, readOnly: Plain,
    }
    STORAGE_OS_VOLUME {
        volumeName: Plain, volumeNamespace: Plain, fsType: Plain, readOnly: Plain, secretRef: Optional(REFERENCE),
    }
    CSI_VOLUME {
        driver: Text, readOnly: Pointer, fsType: Pointer, volumeAttributes: Plain, nodePublishSecretRef: Optional(REFERENCE),
    }
    EPHEMERAL_VOLUME { volumeClaimTemplate: Optional(CLAIM_TEMPLATE) }
    CLAIM_TEMPLATE { metadata: Struct(OBJECT_META), spec: Struct(CLAIM_SPEC) }
    CLAIM_SPEC {
        accessModes: Plain, selector: Optional(LABEL_SELECTOR), resources: Struct(VOLUME_RESOURCE_REQUIREMENTS),
        volumeName: Plain, storageClassName: Pointer, volumeMode: Pointer,
        dataSource: Optional(TYPED_LOCAL_OBJECT_REFERENCE), dataSourceRef: Optional(TYPED_OBJECT_REFERENCE),
        volumeAttributesClassName: Pointer,
    }
    VOLUME_RESOURCE_REQUIREMENTS { limits: Quantities, requests: Quantities }
    TYPED_LOCAL_OBJECT_REFERENCE { apiGroup: Nullable, kind: Text, name: Text }
    TYPED_OBJECT_REFERENCE { apiGroup: Nullable, kind: Text, name: Text, namespace: Pointer }
    IMAGE_VOLUME { reference: Plain, pullPolicy: Plain }
    // A sidecar's own fields come last.
    CONTAINER {
        name: Text, image: Plain, command: Plain, args: Plain, workingDir: Plain, ports: List(CONTAINER_PORT),
        envFrom: List(ENV_FROM_SOURCE), env: List(ENV_VAR), resources: Struct(RESOURCE_REQUIREMENTS),
        resizePolicy: List(CONTAINER_RESIZE_POLICY), restartPolicy: Pointer, volumeMounts: List(VOLUME_MOUNT),
        volumeDevices: List(VOLUME_DEVICE), livenessProbe: Optional(PROBE), readinessProbe: Optional(PROBE),
        startupProbe: Optional(PROBE), lifecycle: Optional(LIFECYCLE), terminationMessagePath: Plain,
        terminationMessagePolicy: Plain, imagePullPolicy: Plain, securityContext: Optional(SECURITY_CONTEXT), stdin: Plain,
        stdinOnce: Plain, tty: Plain, podInjectPolicy: Plain, upgradeStrategy: Optional(UPGRADE_STRATEGY),
        shareVolumePolicy: Optional(SHARE_VOLUME_POLICY), shareVolumeDevicePolicy: Optional(SHARE_VOLUME_POLICY),
        transferEnv: List(TRANSFER_ENV_VAR), resourcesPolicy: Optional(RESOURCES_POLICY),
    }
    CONTAINER_PORT { name: Plain, hostPort: Plain, containerPort: Number, protocol: Plain, hostIP: Plain }
    ENV_FROM_SOURCE { prefix: Plain, configMapRef: Optional(ENV_SOURCE), secretRef: Optional(ENV_SOURCE) }
    ENV_SOURCE { name: Plain, optional: Pointer }
    ENV_VAR { name: Text, value: Plain, valueFrom: Optional(ENV_VAR_SOURCE) }
    ENV_VAR_SOURCE {
        fieldRef: Optional(OBJECT_FIELD_SELECTOR), resourceFieldRef: Optional(RESOURCE_FIELD_SELECTOR),
        configMapKeyRef: Optional(KEY_SELECTOR), secretKeyRef: Optional(KEY_SELECTOR),
    }
    KEY_SELECTOR { name: Plain, key: Text, optional: Pointer }
    RESOURCE_REQUIREMENTS { limits: Quantities, requests: Quantities, claims: List(RESOURCE_CLAIM) }
    RESOURCE_CLAIM { name: Text, request: Plain }
    CONTAINER_RESIZE_POLICY { resourceName: Text, restartPolicy: Text }
    VOLUME_MOUNT {
        name: Text, readOnly: Plain, recursiveReadOnly: Pointer, mountPath: Text, subPath: Plain, mountPropagation: Pointer,
        subPathExpr: Plain,
    }
    VOLUME_DEVICE { name: Text, devicePath: Text }
    PROBE {
        exec: Optional(EXEC_ACTION), httpGet: Optional(HTTP_GET_ACTION), tcpSocket: Optional(TCP_SOCKET_ACTION),
        grpc: Optional(GRPC_ACTION), initialDelaySeconds: Plain, timeoutSeconds: Plain, periodSeconds: Plain,
        successThreshold: Plain, failureThreshold: Plain, terminationGracePeriodSeconds: Pointer,
    }
    EXEC_ACTION { command: Plain }
    HTTP_GET_ACTION { path: Plain, port: Number, host: Plain, scheme: Plain, httpHeaders: List(NAME_AND_VALUE) }
    NAME_AND_VALUE { name: Text, value: Text }
    TCP_SOCKET_ACTION { port: Number, host: Plain }
    GRPC_ACTION { port: Number, service: Nullable }
    LIFECYCLE { postStart: Optional(LIFECYCLE_HANDLER), preStop: Optional(LIFECYCLE_HANDLER) }
    LIFECYCLE_HANDLER {
        exec: Optional(EXEC_ACTION), httpGet: Optional(HTTP_GET_ACTION), tcpSocket: Optional(TCP_SOCKET_ACTION),
        sleep: Optional(SLEEP_ACTION),
    }
    SLEEP_ACTION { seconds: Number }
    SECURITY_CONTEXT {
        capabilities: Optional(CAPABILITIES), privileged: Pointer, seLinuxOptions: Optional(SE_LINUX_OPTIONS),
        windowsOptions: Optional(WINDOWS_OPTIONS), runAsUser: Pointer, runAsGroup: Pointer, runAsNonRoot: Pointer,
        readOnlyRootFilesystem: Pointer, allowPrivilegeEscalation: Pointer, procMount: Pointer,
        seccompProfile: Optional(PROFILE), appArmorProfile: Optional(PROFILE),
    }
    CAPABILITIES { add: Plain, drop: Plain }
    SE_LINUX_OPTIONS { user: Plain, role: Plain, type: Plain, level: Plain }
    WINDOWS_OPTIONS {
        gmsaCredentialSpecName: Pointer, gmsaCredentialSpec: Pointer, runAsUserName: Pointer, hostProcess: Pointer,
    }
    PROFILE { type: Text, localhostProfile: Pointer }
    UPGRADE_STRATEGY { upgradeType: Plain, hotUpgradeEmptyImage: Plain }
    SHARE_VOLUME_POLICY { type: Plain }
    TRANSFER_ENV_VAR {
        sourceContainerName: Plain, sourceContainerNameFrom: Optional(SOURCE_CONTAINER_NAME_SOURCE), envName: Plain,
        envNames: Plain,
    }
    SOURCE_CONTAINER_NAME_SOURCE { fieldRef: Optional(OBJECT_FIELD_SELECTOR) }
    RESOURCES_POLICY { targetContainersMode: Text, targetContainersNameRegex: Plain, resourcesExpr: Struct(RESOURCES_EXPR) }
    RESOURCES_EXPR { limits: Optional(EXPRESSIONS), requests: Optional(EXPRESSIONS) }
    EXPRESSIONS { cpu: Plain, memory: Plain }
    POD_SECURITY_CONTEXT {
        seLinuxOptions: Optional(SE_LINUX_OPTIONS), windowsOptions: Optional(WINDOWS_OPTIONS), runAsUser: Pointer,
        runAsGroup: Pointer, runAsNonRoot: Pointer, supplementalGroups: Plain, supplementalGroupsPolicy: Pointer,
        fsGroup: Pointer, sysctls: List(NAME_AND_VALUE), fsGroupChangePolicy: Pointer, seccompProfile: Optional(PROFILE),
        appArmorProfile: Optional(PROFILE), seLinuxChangePolicy: Pointer,
    }
    AFFINITY {
        nodeAffinity: Optional(NODE_AFFINITY), podAffinity: Optional(POD_AFFINITY), podAntiAffinity: Optional(POD_AFFINITY),
    }
    NODE_AFFINITY {
        requiredDuringSchedulingIgnoredDuringExecution: Optional(NODE_SELECTOR),
        preferredDuringSchedulingIgnoredDuringExecution: List(PREFERRED_SCHEDULING_TERM),
    }
    NODE_SELECTOR { nodeSelectorTerms: RequiredList(NODE_SELECTOR_TERM) }
    NODE_SELECTOR_TERM { matchExpressions: List(REQUIREMENT), matchFields: List(REQUIREMENT) }
    PREFERRED_SCHEDULING_TERM { weight: Number, preference: Struct(NODE_SELECTOR_TERM) }
    POD_AFFINITY {
        requiredDuringSchedulingIgnoredDuringExecution: List(POD_AFFINITY_TERM),
        preferredDuringSchedulingIgnoredDuringExecution: List(WEIGHTED_POD_AFFINITY_TERM),
    }
    POD_AFFINITY_TERM {
        labelSelector: Optional(LABEL_SELECTOR), namespaces: Plain, topologyKey: Text,
        namespaceSelector: Optional(LABEL_SELECTOR), matchLabelKeys: Plain, mismatchLabelKeys: Plain,
    }
    WEIGHTED_POD_AFFINITY_TERM { weight: Number, podAffinityTerm: Struct(POD_AFFINITY_TERM) }
    TOLERATION { key: Plain, operator: Plain, value: Plain, effect: Plain, tolerationSeconds: Pointer }
    HOST_ALIAS { ip: Text, hostnames: Plain }
    POD_DNS_CONFIG { nameservers: Plain, searches: Plain, options: List(POD_DNS_CONFIG_OPTION) }
    POD_DNS_CONFIG_OPTION { name: Plain, value: Pointer }
    POD_READINESS_GATE { conditionType: Text }
    TOPOLOGY_SPREAD_CONSTRAINT {
        maxSkew: Number, topologyKey: Text, whenUnsatisfiable: Text, labelSelector: Optional(LABEL_SELECTOR),
        minDomains: Pointer, nodeAffinityPolicy: Pointer, nodeTaintsPolicy: Pointer, matchLabelKeys: Plain,
    }
    NAMED { name: Text }
    POD_RESOURCE_CLAIM { name: Text, resourceClaimName: Pointer, resourceClaimTemplateName: Pointer }
    CLAIM {
        kind: Plain, apiVersion: Plain, metadata: Struct(OBJECT_META), spec: Struct(CLAIM_SPEC),
        status: Struct(CLAIM_STATUS),
    }
    CLAIM_STATUS {
        phase: Plain, accessModes: Plain, capacity: Quantities, conditions: Plain, allocatedResources: Quantities,
        allocatedResourceStatuses: Plain, currentVolumeAttributesClassName: Pointer,
        modifyVolumeStatus: Optional(MODIFY_VOLUME_STATUS),
    }
    MODIFY_VOLUME_STATUS { targetVolumeAttributesClassName: Plain, status: Text }
}
