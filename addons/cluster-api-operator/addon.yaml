title: Cluster API Operator
purpose: Installs and upgrades Cluster API and its providers.
home: https://cluster-api-operator.sigs.k8s.io
category: cloud
version: 0.28.0
namespace: capi-operator-system
needs: [cert-manager]
provides: [operator.cluster.x-k8s.io/v1alpha2]

# The providers are add-ons of their own. The chart would make them as hooks, which each upgrade deletes and makes again.
chart: {repository: "https://kubernetes-sigs.github.io/cluster-api-operator", name: cluster-api-operator}
