title: Cluster API's OpenStack provider
purpose: Makes the networks, balancers and servers of Cluster API's clusters on OpenStack.
home: https://cluster-api-openstack.sigs.k8s.io
category: cloud
version: v0.14.7
namespace: capo-system
needs: [cluster-api, openstack-resource-controller]
provides: [infrastructure.cluster.x-k8s.io/v1beta1]

afterwards:
  - apiVersion: &operator operator.cluster.x-k8s.io/v1alpha2
    kind: InfrastructureProvider
    metadata: {name: openstack}
    spec: {version: v0.14.7}

ready:
  objects:
    - {apiVersion: *operator, kind: InfrastructureProvider, name: openstack, condition: Ready}
