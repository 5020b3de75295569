title: Cluster API
purpose: Makes this a management cluster, which builds other clusters with kubeadm and keeps them as declared.
home: https://cluster-api.sigs.k8s.io
category: cloud
version: v1.14.0
kubernetes: {from: "1.33", to: "1.36"}
namespace: capi-system
needs: [cluster-api-operator]
provides: [cluster.x-k8s.io/v1beta2, bootstrap.cluster.x-k8s.io/v1beta2, controlplane.cluster.x-k8s.io/v1beta2]

objects:
  - {apiVersion: v1, kind: Namespace, metadata: {name: capi-kubeadm-bootstrap-system}}
  - {apiVersion: v1, kind: Namespace, metadata: {name: capi-kubeadm-control-plane-system}}

afterwards:
  - apiVersion: &operator operator.cluster.x-k8s.io/v1alpha2
    kind: CoreProvider
    metadata: {name: cluster-api}
    spec: &release {version: v1.14.0}
  - apiVersion: *operator
    kind: BootstrapProvider
    metadata: {name: kubeadm, namespace: capi-kubeadm-bootstrap-system}
    spec: *release
  - apiVersion: *operator
    kind: ControlPlaneProvider
    metadata: {name: kubeadm, namespace: capi-kubeadm-control-plane-system}
    spec: *release

ready:
  objects:
    - {apiVersion: *operator, kind: CoreProvider, name: cluster-api, condition: Ready}
    - {apiVersion: *operator, kind: BootstrapProvider, name: kubeadm, namespace: capi-kubeadm-bootstrap-system, condition: Ready}
    - {apiVersion: *operator, kind: ControlPlaneProvider, name: kubeadm, namespace: capi-kubeadm-control-plane-system, condition: Ready}
