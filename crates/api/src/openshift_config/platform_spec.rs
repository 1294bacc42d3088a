//! What was asked of each platform.

use super::NoSettings;
use crate::records::records;

records! {
    /// The settings of the one platform that `type` names.
    PlatformSpec {
        /// The platform, such as AWS, BareMetal or None.
        #[serde(rename = "type")]
        type_: String,
        /// For AWS.
        aws: Option<ServiceEndpoints>,
        /// For bare metal.
        baremetal: Option<OnPremSpec>,
        /// For a platform that OpenShift does not know.
        external: Option<ExternalSpec>,
        /// For Nutanix.
        nutanix: Option<NutanixSpec>,
        /// For OpenStack.
        openstack: Option<OnPremSpec>,
        /// For IBM Power Virtual Servers.
        powervs: Option<ServiceEndpoints>,
        /// For vSphere.
        vsphere: Option<VSphereSpec>,
        /// For Alibaba Cloud.
        alibaba_cloud: Option<NoSettings>,
        /// For Azure.
        azure: Option<NoSettings>,
        /// For Equinix Metal.
        equinix_metal: Option<NoSettings>,
        /// For Google Cloud.
        gcp: Option<NoSettings>,
        /// For IBM Cloud.
        ibmcloud: Option<NoSettings>,
        /// For KubeVirt.
        kubevirt: Option<NoSettings>,
        /// For oVirt.
        ovirt: Option<NoSettings>,
    }

    /// A cloud's services at other URLs than usual.
    ServiceEndpoints {
        /// One for each such service.
        service_endpoints: Vec<ServiceEndpoint>,
    }

    /// Where a cloud's service is.
    ServiceEndpoint {
        /// The service.
        name: String,
        /// Its URL.
        url: String,
    }

    /// The addresses of a cluster with no cloud load balancer.
    OnPremSpec {
        /// The API's virtual addresses, one for each IP family.
        #[serde(rename = "apiServerInternalIPs")]
        api_server_internal_ips: Vec<String>,
        /// The ingress's virtual addresses, one for each IP family.
        #[serde(rename = "ingressIPs")]
        ingress_ips: Vec<String>,
        /// The nodes' networks, as CIDRs.
        machine_networks: Vec<String>,
    }

    /// A platform that OpenShift does not know.
    ExternalSpec {
        /// Its name.
        #[cfg_attr(feature = "schema", schemars(extend("default" = "Unknown")))]
        platform_name: String,
    }

    /// A Nutanix installation.
    NutanixSpec {
        /// Its manager.
        prism_central: Option<NutanixEndpoint>,
        /// Its clusters.
        prism_elements: Vec<NutanixElement>,
        /// The parts that fail apart.
        failure_domains: Vec<NutanixFailureDomain>,
    }

    /// A Prism server.
    NutanixEndpoint {
        /// Its host.
        address: String,
        /// Its port.
        port: i32,
    }

    /// A Nutanix cluster.
    NutanixElement {
        /// Its name.
        name: String,
        /// Its server.
        endpoint: Option<NutanixEndpoint>,
    }

    /// A part of a Nutanix installation.
    NutanixFailureDomain {
        /// Its name.
        name: String,
        /// Its cluster.
        cluster: Option<NutanixResource>,
        /// Its networks.
        subnets: Vec<NutanixResource>,
    }

    /// Something in Nutanix, by name or by UUID.
    NutanixResource {
        /// Name or UUID.
        #[serde(rename = "type")]
        type_: String,
        /// Its name.
        name: String,
        /// Its UUID.
        uuid: String,
    }

    /// A vSphere installation.
    VSphereSpec {
        /// The API's virtual addresses, one for each IP family.
        #[serde(rename = "apiServerInternalIPs")]
        api_server_internal_ips: Vec<String>,
        /// The ingress's virtual addresses, one for each IP family.
        #[serde(rename = "ingressIPs")]
        ingress_ips: Vec<String>,
        /// The nodes' networks, as CIDRs.
        machine_networks: Vec<String>,
        /// Its servers.
        vcenters: Vec<VCenter>,
        /// The parts that fail apart.
        failure_domains: Vec<VSphereFailureDomain>,
        /// Which of a machine's addresses its Node reports.
        node_networking: Option<VSphereNodeNetworking>,
    }

    /// A vCenter server.
    VCenter {
        /// Its host.
        server: String,
        /// Its port.
        port: i32,
        /// Those that the cluster uses.
        datacenters: Vec<String>,
    }

    /// A part of a vSphere installation.
    VSphereFailureDomain {
        /// Its name.
        name: String,
        /// Its region's tag.
        region: String,
        /// Its zone's tag.
        zone: String,
        /// Its vCenter.
        server: String,
        /// Where its machines go.
        topology: Option<VSphereTopology>,
        /// What a region is.
        region_affinity: Option<VSphereRegionAffinity>,
        /// What a zone is.
        zone_affinity: Option<VSphereZoneAffinity>,
    }

    /// Places in vCenter's inventory.
    VSphereTopology {
        /// The datacenter.
        datacenter: String,
        /// The compute cluster.
        compute_cluster: String,
        /// The datastore for disks.
        datastore: String,
        /// The folder for machines.
        folder: String,
        /// The port groups.
        networks: Vec<String>,
        /// The resource pool.
        resource_pool: String,
        /// The machine that new ones are cloned from.
        template: String,
    }

    /// What a region is.
    VSphereRegionAffinity {
        /// ComputeCluster or Datacenter.
        #[serde(rename = "type")]
        type_: String,
    }

    /// What a zone is.
    VSphereZoneAffinity {
        /// ComputeCluster or HostGroup.
        #[serde(rename = "type")]
        type_: String,
        /// For type HostGroup.
        host_group: Option<VSphereHostGroup>,
    }

    /// Hosts, and the machines that are kept on them.
    VSphereHostGroup {
        /// The hosts' group.
        host_group: String,
        /// The machines' group.
        vm_group: String,
        /// The rule that ties them.
        vm_host_rule: String,
    }

    /// Which of a machine's addresses its Node reports.
    VSphereNodeNetworking {
        /// As InternalIP.
        internal: Option<VSphereNodeNetwork>,
        /// As ExternalIP.
        external: Option<VSphereNodeNetwork>,
    }

    /// A choice among a machine's addresses.
    VSphereNodeNetwork {
        /// The network that they are on.
        network: String,
        /// The ranges to take.
        network_subnet_cidr: Vec<String>,
        /// The ranges to leave out.
        exclude_network_subnet_cidr: Vec<String>,
    }
}
