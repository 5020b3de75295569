title: OpenStack Resource Controller
purpose: Keeps OpenStack's resources as Kubernetes objects. Cluster API's OpenStack provider needs it.
home: https://k-orc.cloud
category: cloud
version: v2.4.0
namespace: orc-system
provides: [openstack.k-orc.cloud/v1alpha1]

manifests:
  - url: https://raw.githubusercontent.com/k-orc/openstack-resource-controller/48a9a5e1ef83de8c9814fcc55a8cabf6be1cab47/dist/install.yaml
    sha256: f27d81872499ff9df5aa0278843d56b9b4d96e63a1c5823ebfca8af43587196b
