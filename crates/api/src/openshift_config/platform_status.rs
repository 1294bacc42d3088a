//! What is known of each platform.

use super::ServiceEndpoint;
use crate::records::records;

records! {
    /// What is known of the one platform that `type` names.
    PlatformStatus {
        /// The platform, such as AWS, BareMetal or None.
        #[serde(rename = "type")]
        type_: String,
        /// For Alibaba Cloud.
        alibaba_cloud: Option<AlibabaCloudStatus>,
        /// For AWS.
        aws: Option<AwsStatus>,
        /// For Azure.
        azure: Option<AzureStatus>,
        /// For bare metal.
        baremetal: Option<OnPremStatus>,
        /// For Equinix Metal.
        equinix_metal: Option<VirtualAddresses>,
        /// For a platform that OpenShift does not know.
        external: Option<ExternalStatus>,
        /// For Google Cloud.
        gcp: Option<GcpStatus>,
        /// For IBM Cloud.
        ibmcloud: Option<IbmCloudStatus>,
        /// For KubeVirt.
        kubevirt: Option<VirtualAddresses>,
        /// For Nutanix.
        nutanix: Option<OnPremStatus>,
        /// For OpenStack.
        openstack: Option<OnPremStatus>,
        /// For oVirt.
        ovirt: Option<OnPremStatus>,
        /// For IBM Power Virtual Servers.
        powervs: Option<PowerVsStatus>,
        /// For vSphere.
        vsphere: Option<OnPremStatus>,
    }

    /// A tag on what the cluster makes in a cloud.
    ResourceTag {
        /// Its name.
        key: String,
        /// Its value.
        value: String,
        /// On Google Cloud, the organisation or project that defines it.
        #[serde(rename = "parentID")]
        parent_id: String,
    }

    /// The cluster's place in Alibaba Cloud.
    AlibabaCloudStatus {
        /// Its region.
        region: String,
        /// Its resource group.
        #[serde(rename = "resourceGroupID")]
        resource_group_id: String,
        /// Its tags.
        resource_tags: Vec<ResourceTag>,
    }

    /// The cluster's place in AWS.
    AwsStatus {
        /// Its region.
        region: String,
        /// Its tags.
        resource_tags: Vec<ResourceTag>,
        /// Services at other URLs than usual.
        service_endpoints: Vec<ServiceEndpoint>,
    }

    /// The cluster's place in Azure.
    AzureStatus {
        /// Which of Azure's clouds it is.
        cloud_name: String,
        /// The resource manager of Azure Stack.
        arm_endpoint: String,
        /// Its resource group.
        resource_group_name: String,
        /// The resource group of its network.
        network_resource_group_name: String,
        /// Its tags.
        resource_tags: Vec<ResourceTag>,
    }

    /// The cluster's place in Google Cloud.
    GcpStatus {
        /// Its project.
        #[serde(rename = "projectID")]
        project_id: String,
        /// Its region.
        region: String,
        /// Its labels.
        resource_labels: Vec<ResourceTag>,
        /// Its tags.
        resource_tags: Vec<ResourceTag>,
    }

    /// The cluster's place in IBM Cloud.
    IbmCloudStatus {
        /// Its region.
        location: String,
        /// The kind of infrastructure.
        provider_type: String,
        /// Its resource group.
        resource_group_name: String,
        /// The instance that serves public DNS.
        #[serde(rename = "cisInstanceCRN")]
        cis_instance_crn: String,
        /// The instance that serves private DNS.
        #[serde(rename = "dnsInstanceCRN")]
        dns_instance_crn: String,
        /// Services at other URLs than usual.
        service_endpoints: Vec<ServiceEndpoint>,
    }

    /// The cluster's place in IBM Power Virtual Servers.
    PowerVsStatus {
        /// Its region.
        region: String,
        /// Its zone.
        zone: String,
        /// Its resource group.
        resource_group: String,
        /// The instance that serves public DNS.
        #[serde(rename = "cisInstanceCRN")]
        cis_instance_crn: String,
        /// The instance that serves private DNS.
        #[serde(rename = "dnsInstanceCRN")]
        dns_instance_crn: String,
        /// Services at other URLs than usual.
        service_endpoints: Vec<ServiceEndpoint>,
    }

    /// Addresses that move between nodes.
    VirtualAddresses {
        /// The API's virtual address.
        #[serde(rename = "apiServerInternalIP")]
        api_server_internal_ip: String,
        /// The ingress's virtual address.
        #[serde(rename = "ingressIP")]
        ingress_ip: String,
    }

    /// The addresses of a cluster with no cloud load balancer.
    OnPremStatus {
        /// The API's virtual addresses, one for each IP family.
        #[serde(rename = "apiServerInternalIPs")]
        api_server_internal_ips: Vec<String>,
        /// The ingress's virtual addresses, one for each IP family.
        #[serde(rename = "ingressIPs")]
        ingress_ips: Vec<String>,
        /// The API's virtual address.
        #[serde(rename = "apiServerInternalIP")]
        api_server_internal_ip: String,
        /// The ingress's virtual address.
        #[serde(rename = "ingressIP")]
        ingress_ip: String,
        /// The virtual address of the nodes' DNS.
        #[serde(rename = "nodeDNSIP")]
        node_dns_ip: String,
        /// The nodes' networks, as CIDRs.
        machine_networks: Vec<String>,
        /// Who serves the virtual addresses.
        #[cfg_attr(feature = "schema", schemars(extend("default" = {"type": "OpenShiftManagedDefault"})))]
        load_balancer: Option<OnPremLoadBalancer>,
        /// On OpenStack, the entry in `clouds.yaml`.
        cloud_name: String,
    }

    /// Who serves the virtual addresses.
    OnPremLoadBalancer {
        /// OpenShiftManagedDefault or UserManaged.
        #[serde(rename = "type")]
        #[cfg_attr(feature = "schema", schemars(extend("default" = "OpenShiftManagedDefault")))]
        type_: String,
    }

    /// A platform that OpenShift does not know.
    ExternalStatus {
        /// Whether it brings a controller manager.
        cloud_controller_manager: Option<CloudControllerManager>,
    }

    /// Whether a platform brings a controller manager.
    CloudControllerManager {
        /// External if it does.
        state: String,
    }
}
