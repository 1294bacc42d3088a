# Generated from crates/api by `cargo xtask gen-crds`. Do not edit.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: controllerconfigs.machineconfiguration.openshift.io
spec:
  group: machineconfiguration.openshift.io
  names:
    kind: ControllerConfig
    plural: controllerconfigs
    singular: controllerconfig
  scope: Cluster
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        description: >-
          The values for the templates of base configs. Only the object named
          `machine-config-controller` is read.
        properties:
          spec:
            description: >-
              What templates can refer to. The built-in ones read `proxy` and
              `additionalTrustBundle`.
            properties:
              additionalTrustBundle:
                description: CAs for nodes to trust, in PEM.
                format: byte
                nullable: true
                type: string
              baseOSContainerImage:
                description: The OS image of the configs that a folder of templates makes.
                type: string
              baseOSExtensionsContainerImage:
                description: The image of extensions that goes with it.
                type: string
              cloudProviderCAData:
                description: The cloud provider's CAs, in PEM.
                format: byte
                nullable: true
                type: string
              cloudProviderConfig:
                description: The cloud provider's config file.
                type: string
              clusterDNSIP:
                description: The address of the cluster's DNS.
                type: string
              dns:
                description: The cluster's domain.
                nullable: true
                properties:
                  apiVersion:
                    description: Its group and version.
                    type: string
                  kind:
                    description: Its kind.
                    type: string
                  metadata:
                    description: Its metadata.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  spec:
                    description: The cluster's domain and zones.
                    properties:
                      baseDomain:
                        description: The domain below which the cluster's names lie.
                        type: string
                      platform:
                        description: What is particular to the provider.
                        nullable: true
                        properties:
                          aws:
                            description: For AWS.
                            nullable: true
                            properties:
                              privateZoneIAMRole:
                                description: The role that manages the private zone.
                                type: string
                            type: object
                          type:
                            description: The platform.
                            type: string
                        type: object
                      privateZone:
                        description: The zone for the cluster's network.
                        nullable: true
                        properties:
                          id:
                            description: Its ID.
                            type: string
                          tags:
                            additionalProperties:
                              type: string
                            description: Tags by which to find it.
                            type: object
                        type: object
                      publicZone:
                        description: The zone for the internet.
                        nullable: true
                        properties:
                          id:
                            description: Its ID.
                            type: string
                          tags:
                            additionalProperties:
                              type: string
                            description: Tags by which to find it.
                            type: object
                        type: object
                    type: object
                  status:
                    description: Always empty.
                    nullable: true
                    type: object
                type: object
              etcdDiscoveryDomain:
                description: No longer used.
                type: string
              imageRegistryBundleData:
                description: The CAs of OpenShift's own registry.
                items:
                  description: The CAs of one registry.
                  properties:
                    data:
                      description: In PEM.
                      format: byte
                      nullable: true
                      type: string
                    file:
                      description: The registry's host, with `..` for the colon before a port.
                      type: string
                  type: object
                type: array
              imageRegistryBundleUserData:
                description: The CAs of other registries.
                items:
                  description: The CAs of one registry.
                  properties:
                    data:
                      description: In PEM.
                      format: byte
                      nullable: true
                      type: string
                    file:
                      description: The registry's host, with `..` for the colon before a port.
                      type: string
                  type: object
                type: array
              images:
                additionalProperties:
                  type: string
                description: Images that templates name, by any key.
                type: object
              infra:
                description: The platform and topology, which choose the layers of templates.
                nullable: true
                properties:
                  apiVersion:
                    description: Its group and version.
                    type: string
                  kind:
                    description: Its kind.
                    type: string
                  metadata:
                    description: Its metadata.
                    nullable: true
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  spec:
                    description: What was asked of the platform.
                    properties:
                      cloudConfig:
                        description: Where the cloud provider's config is.
                        nullable: true
                        properties:
                          key:
                            description: The file.
                            type: string
                          name:
                            description: The ConfigMap.
                            type: string
                        type: object
                      platformSpec:
                        description: The platform's settings.
                        nullable: true
                        properties:
                          alibabaCloud:
                            description: For Alibaba Cloud.
                            nullable: true
                            type: object
                          aws:
                            description: For AWS.
                            nullable: true
                            properties:
                              serviceEndpoints:
                                description: One for each such service.
                                items:
                                  description: Where a cloud's service is.
                                  properties:
                                    name:
                                      description: The service.
                                      type: string
                                    url:
                                      description: Its URL.
                                      type: string
                                  type: object
                                type: array
                            type: object
                          azure:
                            description: For Azure.
                            nullable: true
                            type: object
                          baremetal:
                            description: For bare metal.
                            nullable: true
                            properties:
                              apiServerInternalIPs:
                                description: The API's virtual addresses, one for each IP family.
                                items:
                                  type: string
                                type: array
                              ingressIPs:
                                description: The ingress's virtual addresses, one for each IP family.
                                items:
                                  type: string
                                type: array
                              machineNetworks:
                                description: The nodes' networks, as CIDRs.
                                items:
                                  type: string
                                type: array
                            type: object
                          equinixMetal:
                            description: For Equinix Metal.
                            nullable: true
                            type: object
                          external:
                            description: For a platform that OpenShift does not know.
                            nullable: true
                            properties:
                              platformName:
                                default: Unknown
                                description: Its name.
                                type: string
                            type: object
                          gcp:
                            description: For Google Cloud.
                            nullable: true
                            type: object
                          ibmcloud:
                            description: For IBM Cloud.
                            nullable: true
                            type: object
                          kubevirt:
                            description: For KubeVirt.
                            nullable: true
                            type: object
                          nutanix:
                            description: For Nutanix.
                            nullable: true
                            properties:
                              failureDomains:
                                description: The parts that fail apart.
                                items:
                                  description: A part of a Nutanix installation.
                                  properties:
                                    cluster:
                                      description: Its cluster.
                                      nullable: true
                                      properties:
                                        name:
                                          description: Its name.
                                          type: string
                                        type:
                                          description: Name or UUID.
                                          type: string
                                        uuid:
                                          description: Its UUID.
                                          type: string
                                      type: object
                                    name:
                                      description: Its name.
                                      type: string
                                    subnets:
                                      description: Its networks.
                                      items:
                                        description: Something in Nutanix, by name or by UUID.
                                        properties:
                                          name:
                                            description: Its name.
                                            type: string
                                          type:
                                            description: Name or UUID.
                                            type: string
                                          uuid:
                                            description: Its UUID.
                                            type: string
                                        type: object
                                      type: array
                                  type: object
                                type: array
                              prismCentral:
                                description: Its manager.
                                nullable: true
                                properties:
                                  address:
                                    description: Its host.
                                    type: string
                                  port:
                                    description: Its port.
                                    format: int32
                                    type: integer
                                type: object
                              prismElements:
                                description: Its clusters.
                                items:
                                  description: A Nutanix cluster.
                                  properties:
                                    endpoint:
                                      description: Its server.
                                      nullable: true
                                      properties:
                                        address:
                                          description: Its host.
                                          type: string
                                        port:
                                          description: Its port.
                                          format: int32
                                          type: integer
                                      type: object
                                    name:
                                      description: Its name.
                                      type: string
                                  type: object
                                type: array
                            type: object
                          openstack:
                            description: For OpenStack.
                            nullable: true
                            properties:
                              apiServerInternalIPs:
                                description: The API's virtual addresses, one for each IP family.
                                items:
                                  type: string
                                type: array
                              ingressIPs:
                                description: The ingress's virtual addresses, one for each IP family.
                                items:
                                  type: string
                                type: array
                              machineNetworks:
                                description: The nodes' networks, as CIDRs.
                                items:
                                  type: string
                                type: array
                            type: object
                          ovirt:
                            description: For oVirt.
                            nullable: true
                            type: object
                          powervs:
                            description: For IBM Power Virtual Servers.
                            nullable: true
                            properties:
                              serviceEndpoints:
                                description: One for each such service.
                                items:
                                  description: Where a cloud's service is.
                                  properties:
                                    name:
                                      description: The service.
                                      type: string
                                    url:
                                      description: Its URL.
                                      type: string
                                  type: object
                                type: array
                            type: object
                          type:
                            description: The platform, such as AWS, BareMetal or None.
                            type: string
                          vsphere:
                            description: For vSphere.
                            nullable: true
                            properties:
                              apiServerInternalIPs:
                                description: The API's virtual addresses, one for each IP family.
                                items:
                                  type: string
                                type: array
                              failureDomains:
                                description: The parts that fail apart.
                                items:
                                  description: A part of a vSphere installation.
                                  properties:
                                    name:
                                      description: Its name.
                                      type: string
                                    region:
                                      description: Its region's tag.
                                      type: string
                                    regionAffinity:
                                      description: What a region is.
                                      nullable: true
                                      properties:
                                        type:
                                          description: ComputeCluster or Datacenter.
                                          type: string
                                      type: object
                                    server:
                                      description: Its vCenter.
                                      type: string
                                    topology:
                                      description: Where its machines go.
                                      nullable: true
                                      properties:
                                        computeCluster:
                                          description: The compute cluster.
                                          type: string
                                        datacenter:
                                          description: The datacenter.
                                          type: string
                                        datastore:
                                          description: The datastore for disks.
                                          type: string
                                        folder:
                                          description: The folder for machines.
                                          type: string
                                        networks:
                                          description: The port groups.
                                          items:
                                            type: string
                                          type: array
                                        resourcePool:
                                          description: The resource pool.
                                          type: string
                                        template:
                                          description: The machine that new ones are cloned from.
                                          type: string
                                      type: object
                                    zone:
                                      description: Its zone's tag.
                                      type: string
                                    zoneAffinity:
                                      description: What a zone is.
                                      nullable: true
                                      properties:
                                        hostGroup:
                                          description: For type HostGroup.
                                          nullable: true
                                          properties:
                                            hostGroup:
                                              description: The hosts' group.
                                              type: string
                                            vmGroup:
                                              description: The machines' group.
                                              type: string
                                            vmHostRule:
                                              description: The rule that ties them.
                                              type: string
                                          type: object
                                        type:
                                          description: ComputeCluster or HostGroup.
                                          type: string
                                      type: object
                                  type: object
                                type: array
                              ingressIPs:
                                description: The ingress's virtual addresses, one for each IP family.
                                items:
                                  type: string
                                type: array
                              machineNetworks:
                                description: The nodes' networks, as CIDRs.
                                items:
                                  type: string
                                type: array
                              nodeNetworking:
                                description: Which of a machine's addresses its Node reports.
                                nullable: true
                                properties:
                                  external:
                                    description: As ExternalIP.
                                    nullable: true
                                    properties:
                                      excludeNetworkSubnetCidr:
                                        description: The ranges to leave out.
                                        items:
                                          type: string
                                        type: array
                                      network:
                                        description: The network that they are on.
                                        type: string
                                      networkSubnetCidr:
                                        description: The ranges to take.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                  internal:
                                    description: As InternalIP.
                                    nullable: true
                                    properties:
                                      excludeNetworkSubnetCidr:
                                        description: The ranges to leave out.
                                        items:
                                          type: string
                                        type: array
                                      network:
                                        description: The network that they are on.
                                        type: string
                                      networkSubnetCidr:
                                        description: The ranges to take.
                                        items:
                                          type: string
                                        type: array
                                    type: object
                                type: object
                              vcenters:
                                description: Its servers.
                                items:
                                  description: A vCenter server.
                                  properties:
                                    datacenters:
                                      description: Those that the cluster uses.
                                      items:
                                        type: string
                                      type: array
                                    port:
                                      description: Its port.
                                      format: int32
                                      type: integer
                                    server:
                                      description: Its host.
                                      type: string
                                  type: object
                                type: array
                            type: object
                        type: object
                    type: object
                  status:
                    description: What the cluster runs on.
                    nullable: true
                    properties:
                      apiServerInternalURI:
                        description: The API's URL for nodes.
                        type: string
                      apiServerURL:
                        description: The API's public URL.
                        type: string
                      controlPlaneTopology:
                        default: HighlyAvailable
                        description: HighlyAvailable, SingleReplica or External.
                        type: string
                      cpuPartitioning:
                        default: None
                        description: AllNodes if the cluster's own pods have CPUs apart, or else None.
                        type: string
                      etcdDiscoveryDomain:
                        description: No longer used.
                        type: string
                      infrastructureName:
                        description: The cluster's name at the provider.
                        type: string
                      infrastructureTopology:
                        default: HighlyAvailable
                        description: HighlyAvailable or SingleReplica.
                        type: string
                      platform:
                        description: An older copy of `platformStatus.type`.
                        type: string
                      platformStatus:
                        description: The platform, which chooses a layer of templates.
                        nullable: true
                        properties:
                          alibabaCloud:
                            description: For Alibaba Cloud.
                            nullable: true
                            properties:
                              region:
                                description: Its region.
                                type: string
                              resourceGroupID:
                                description: Its resource group.
                                type: string
                              resourceTags:
                                description: Its tags.
                                items:
                                  description: A tag on what the cluster makes in a cloud.
                                  properties:
                                    key:
                                      description: Its name.
                                      type: string
                                    parentID:
                                      description: On Google Cloud, the organisation or project that defines it.
                                      type: string
                                    value:
                                      description: Its value.
                                      type: string
                                  type: object
                                type: array
                            type: object
                          aws:
                            description: For AWS.
                            nullable: true
                            properties:
                              region:
                                description: Its region.
                                type: string
                              resourceTags:
                                description: Its tags.
                                items:
                                  description: A tag on what the cluster makes in a cloud.
                                  properties:
                                    key:
                                      description: Its name.
                                      type: string
                                    parentID:
                                      description: On Google Cloud, the organisation or project that defines it.
                                      type: string
                                    value:
                                      description: Its value.
                                      type: string
                                  type: object
                                type: array
                              serviceEndpoints:
                                description: Services at other URLs than usual.
                                items:
                                  description: Where a cloud's service is.
                                  properties:
                                    name:
                                      description: The service.
                                      type: string
                                    url:
                                      description: Its URL.
                                      type: string
                                  type: object
                                type: array
                            type: object
                          azure:
                            description: For Azure.
                            nullable: true
                            properties:
                              armEndpoint:
                                description: The resource manager of Azure Stack.
                                type: string
                              cloudName:
                                description: Which of Azure's clouds it is.
                                type: string
                              networkResourceGroupName:
                                description: The resource group of its network.
                                type: string
                              resourceGroupName:
                                description: Its resource group.
                                type: string
                              resourceTags:
                                description: Its tags.
                                items:
                                  description: A tag on what the cluster makes in a cloud.
                                  properties:
                                    key:
                                      description: Its name.
                                      type: string
                                    parentID:
                                      description: On Google Cloud, the organisation or project that defines it.
                                      type: string
                                    value:
                                      description: Its value.
                                      type: string
                                  type: object
                                type: array
                            type: object
                          baremetal:
                            description: For bare metal.
                            nullable: true
                            properties:
                              apiServerInternalIP:
                                description: The API's virtual address.
                                type: string
                              apiServerInternalIPs:
                                description: The API's virtual addresses, one for each IP family.
                                items:
                                  type: string
                                type: array
                              cloudName:
                                description: On OpenStack, the entry in `clouds.yaml`.
                                type: string
                              ingressIP:
                                description: The ingress's virtual address.
                                type: string
                              ingressIPs:
                                description: The ingress's virtual addresses, one for each IP family.
                                items:
                                  type: string
                                type: array
                              loadBalancer:
                                default:
                                  type: OpenShiftManagedDefault
                                description: Who serves the virtual addresses.
                                nullable: true
                                properties:
                                  type:
                                    default: OpenShiftManagedDefault
                                    description: OpenShiftManagedDefault or UserManaged.
                                    type: string
                                type: object
                              machineNetworks:
                                description: The nodes' networks, as CIDRs.
                                items:
                                  type: string
                                type: array
                              nodeDNSIP:
                                description: The virtual address of the nodes' DNS.
                                type: string
                            type: object
                          equinixMetal:
                            description: For Equinix Metal.
                            nullable: true
                            properties:
                              apiServerInternalIP:
                                description: The API's virtual address.
                                type: string
                              ingressIP:
                                description: The ingress's virtual address.
                                type: string
                            type: object
                          external:
                            description: For a platform that OpenShift does not know.
                            nullable: true
                            properties:
                              cloudControllerManager:
                                description: Whether it brings a controller manager.
                                nullable: true
                                properties:
                                  state:
                                    description: External if it does.
                                    type: string
                                type: object
                            type: object
                          gcp:
                            description: For Google Cloud.
                            nullable: true
                            properties:
                              projectID:
                                description: Its project.
                                type: string
                              region:
                                description: Its region.
                                type: string
                              resourceLabels:
                                description: Its labels.
                                items:
                                  description: A tag on what the cluster makes in a cloud.
                                  properties:
                                    key:
                                      description: Its name.
                                      type: string
                                    parentID:
                                      description: On Google Cloud, the organisation or project that defines it.
                                      type: string
                                    value:
                                      description: Its value.
                                      type: string
                                  type: object
                                type: array
                              resourceTags:
                                description: Its tags.
                                items:
                                  description: A tag on what the cluster makes in a cloud.
                                  properties:
                                    key:
                                      description: Its name.
                                      type: string
                                    parentID:
                                      description: On Google Cloud, the organisation or project that defines it.
                                      type: string
                                    value:
                                      description: Its value.
                                      type: string
                                  type: object
                                type: array
                            type: object
                          ibmcloud:
                            description: For IBM Cloud.
                            nullable: true
                            properties:
                              cisInstanceCRN:
                                description: The instance that serves public DNS.
                                type: string
                              dnsInstanceCRN:
                                description: The instance that serves private DNS.
                                type: string
                              location:
                                description: Its region.
                                type: string
                              providerType:
                                description: The kind of infrastructure.
                                type: string
                              resourceGroupName:
                                description: Its resource group.
                                type: string
                              serviceEndpoints:
                                description: Services at other URLs than usual.
                                items:
                                  description: Where a cloud's service is.
                                  properties:
                                    name:
                                      description: The service.
                                      type: string
                                    url:
                                      description: Its URL.
                                      type: string
                                  type: object
                                type: array
                            type: object
                          kubevirt:
                            description: For KubeVirt.
                            nullable: true
                            properties:
                              apiServerInternalIP:
                                description: The API's virtual address.
                                type: string
                              ingressIP:
                                description: The ingress's virtual address.
                                type: string
                            type: object
                          nutanix:
                            description: For Nutanix.
                            nullable: true
                            properties:
                              apiServerInternalIP:
                                description: The API's virtual address.
                                type: string
                              apiServerInternalIPs:
                                description: The API's virtual addresses, one for each IP family.
                                items:
                                  type: string
                                type: array
                              cloudName:
                                description: On OpenStack, the entry in `clouds.yaml`.
                                type: string
                              ingressIP:
                                description: The ingress's virtual address.
                                type: string
                              ingressIPs:
                                description: The ingress's virtual addresses, one for each IP family.
                                items:
                                  type: string
                                type: array
                              loadBalancer:
                                default:
                                  type: OpenShiftManagedDefault
                                description: Who serves the virtual addresses.
                                nullable: true
                                properties:
                                  type:
                                    default: OpenShiftManagedDefault
                                    description: OpenShiftManagedDefault or UserManaged.
                                    type: string
                                type: object
                              machineNetworks:
                                description: The nodes' networks, as CIDRs.
                                items:
                                  type: string
                                type: array
                              nodeDNSIP:
                                description: The virtual address of the nodes' DNS.
                                type: string
                            type: object
                          openstack:
                            description: For OpenStack.
                            nullable: true
                            properties:
                              apiServerInternalIP:
                                description: The API's virtual address.
                                type: string
                              apiServerInternalIPs:
                                description: The API's virtual addresses, one for each IP family.
                                items:
                                  type: string
                                type: array
                              cloudName:
                                description: On OpenStack, the entry in `clouds.yaml`.
                                type: string
                              ingressIP:
                                description: The ingress's virtual address.
                                type: string
                              ingressIPs:
                                description: The ingress's virtual addresses, one for each IP family.
                                items:
                                  type: string
                                type: array
                              loadBalancer:
                                default:
                                  type: OpenShiftManagedDefault
                                description: Who serves the virtual addresses.
                                nullable: true
                                properties:
                                  type:
                                    default: OpenShiftManagedDefault
                                    description: OpenShiftManagedDefault or UserManaged.
                                    type: string
                                type: object
                              machineNetworks:
                                description: The nodes' networks, as CIDRs.
                                items:
                                  type: string
                                type: array
                              nodeDNSIP:
                                description: The virtual address of the nodes' DNS.
                                type: string
                            type: object
                          ovirt:
                            description: For oVirt.
                            nullable: true
                            properties:
                              apiServerInternalIP:
                                description: The API's virtual address.
                                type: string
                              apiServerInternalIPs:
                                description: The API's virtual addresses, one for each IP family.
                                items:
                                  type: string
                                type: array
                              cloudName:
                                description: On OpenStack, the entry in `clouds.yaml`.
                                type: string
                              ingressIP:
                                description: The ingress's virtual address.
                                type: string
                              ingressIPs:
                                description: The ingress's virtual addresses, one for each IP family.
                                items:
                                  type: string
                                type: array
                              loadBalancer:
                                default:
                                  type: OpenShiftManagedDefault
                                description: Who serves the virtual addresses.
                                nullable: true
                                properties:
                                  type:
                                    default: OpenShiftManagedDefault
                                    description: OpenShiftManagedDefault or UserManaged.
                                    type: string
                                type: object
                              machineNetworks:
                                description: The nodes' networks, as CIDRs.
                                items:
                                  type: string
                                type: array
                              nodeDNSIP:
                                description: The virtual address of the nodes' DNS.
                                type: string
                            type: object
                          powervs:
                            description: For IBM Power Virtual Servers.
                            nullable: true
                            properties:
                              cisInstanceCRN:
                                description: The instance that serves public DNS.
                                type: string
                              dnsInstanceCRN:
                                description: The instance that serves private DNS.
                                type: string
                              region:
                                description: Its region.
                                type: string
                              resourceGroup:
                                description: Its resource group.
                                type: string
                              serviceEndpoints:
                                description: Services at other URLs than usual.
                                items:
                                  description: Where a cloud's service is.
                                  properties:
                                    name:
                                      description: The service.
                                      type: string
                                    url:
                                      description: Its URL.
                                      type: string
                                  type: object
                                type: array
                              zone:
                                description: Its zone.
                                type: string
                            type: object
                          type:
                            description: The platform, such as AWS, BareMetal or None.
                            type: string
                          vsphere:
                            description: For vSphere.
                            nullable: true
                            properties:
                              apiServerInternalIP:
                                description: The API's virtual address.
                                type: string
                              apiServerInternalIPs:
                                description: The API's virtual addresses, one for each IP family.
                                items:
                                  type: string
                                type: array
                              cloudName:
                                description: On OpenStack, the entry in `clouds.yaml`.
                                type: string
                              ingressIP:
                                description: The ingress's virtual address.
                                type: string
                              ingressIPs:
                                description: The ingress's virtual addresses, one for each IP family.
                                items:
                                  type: string
                                type: array
                              loadBalancer:
                                default:
                                  type: OpenShiftManagedDefault
                                description: Who serves the virtual addresses.
                                nullable: true
                                properties:
                                  type:
                                    default: OpenShiftManagedDefault
                                    description: OpenShiftManagedDefault or UserManaged.
                                    type: string
                                type: object
                              machineNetworks:
                                description: The nodes' networks, as CIDRs.
                                items:
                                  type: string
                                type: array
                              nodeDNSIP:
                                description: The virtual address of the nodes' DNS.
                                type: string
                            type: object
                        type: object
                    type: object
                type: object
              internalRegistryPullSecret:
                description: Credentials for OpenShift's own registry.
                format: byte
                nullable: true
                type: string
              ipFamilies:
                description: IPv4, IPv6, DualStack or DualStackIPv6Primary.
                type: string
              kubeAPIServerServingCAData:
                description: The CAs of the API server's client certificate for kubelets, in PEM.
                format: byte
                nullable: true
                type: string
              network:
                description: A change of MTU that is under way.
                nullable: true
                properties:
                  mtuMigration:
                    description: A change of MTU that is under way.
                    nullable: true
                    properties:
                      machine:
                        description: On the nodes' own interfaces.
                        nullable: true
                        properties:
                          from:
                            description: The old MTU.
                            format: int32
                            nullable: true
                            type: integer
                          to:
                            description: The new MTU.
                            format: int32
                            nullable: true
                            type: integer
                        type: object
                      network:
                        description: On the pod network.
                        nullable: true
                        properties:
                          from:
                            description: The old MTU.
                            format: int32
                            nullable: true
                            type: integer
                          to:
                            description: The new MTU.
                            format: int32
                            nullable: true
                            type: integer
                        type: object
                    type: object
                type: object
              networkType:
                description: The network plugin.
                type: string
              osImageURL:
                description: The forerunner of `baseOSContainerImage`.
                type: string
              platform:
                description: An older copy of the platform in `infra`.
                type: string
              proxy:
                description: The proxy through which the container runtime and the kubelet reach out.
                nullable: true
                properties:
                  httpProxy:
                    description: Its URL, for HTTP.
                    type: string
                  httpsProxy:
                    description: Its URL, for HTTPS.
                    type: string
                  noProxy:
                    description: >-
                      The hosts, domains and CIDRs that are reached directly, with commas between
                      them.
                    type: string
                type: object
              pullSecret:
                description: A Secret of type `kubernetes.io/dockerconfigjson`, for templates to embed.
                nullable: true
                properties:
                  apiVersion:
                    description: The object's group and version.
                    type: string
                  fieldPath:
                    description: A part of it.
                    type: string
                  kind:
                    description: Its kind.
                    type: string
                  name:
                    description: Its name.
                    type: string
                  namespace:
                    description: Its namespace.
                    type: string
                  resourceVersion:
                    description: The version that was seen.
                    type: string
                  uid:
                    description: Its UID.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              releaseImage:
                description: OpenShift's release.
                type: string
              rootCAData:
                description: The config server's CA, in PEM.
                format: byte
                nullable: true
                type: string
            type: object
          status:
            description: Whether the templates have become MachineConfigs.
            nullable: true
            properties:
              conditions:
                description: >-
                  TemplateControllerRunning, TemplateControllerCompleted and
                  TemplateControllerFailing.
                items:
                  description: One aspect of a pool's state.
                  properties:
                    lastTransitionTime:
                      description: When the status last flipped.
                      format: date-time
                      nullable: true
                      type: string
                    message:
                      description: The cause, for people.
                      type: string
                    reason:
                      description: The cause, in brief.
                      type: string
                    status:
                      description: True, False or Unknown.
                      type: string
                    type:
                      description: What the condition is about.
                      type: string
                  type: object
                type: array
              controllerCertificates:
                description: The certificates in the spec's bundles.
                items:
                  description: One certificate of a bundle.
                  properties:
                    bundleFile:
                      description: The bundle.
                      type: string
                    notAfter:
                      description: When it expires.
                      format: date-time
                      nullable: true
                      type: string
                    notBefore:
                      description: When it becomes valid.
                      format: date-time
                      nullable: true
                      type: string
                    signer:
                      description: Who issued it.
                      type: string
                    subject:
                      description: Whose it is.
                      type: string
                  type: object
                type: array
              observedGeneration:
                description: The generation that this status describes.
                format: int64
                nullable: true
                type: integer
            type: object
        required:
        - spec
        title: ControllerConfig
        type: object
    served: true
    storage: true
    subresources:
      status: {}
