title: Metrics Server
purpose: Measures the CPU and memory of nodes and pods, for `kubectl top` and autoscalers. Before Kubernetes 1.34 it runs 0.8.1.
home: https://github.com/kubernetes-sigs/metrics-server
category: monitoring
version: 0.9.0
kubernetes: {from: "1.31"}
namespace: kube-system
options:
  - {key: replicas, label: Replicas, type: integer, default: 1, min: 1, max: 5}
  - key: insecureKubelets
    label: Do not verify kubelets
    help: For an imported cluster whose kubelets sign their own serving certificates. Slipway's have theirs from the cluster's CA.
    type: boolean
    default: false
manifests:
  - url: https://raw.githubusercontent.com/kubernetes-sigs/metrics-server/2a7c4b2c7d46552ff47f4aeaa3a735c582587ecd/manifests/base/rbac.yaml
    sha256: 510be174d47ae7d05ae6908ccb7ca7111008f18b5d1a920ebc6de6582c23b854
  - url: https://raw.githubusercontent.com/kubernetes-sigs/metrics-server/2a7c4b2c7d46552ff47f4aeaa3a735c582587ecd/manifests/base/service.yaml
    sha256: 1ce19a57f4769906255c3410a38a01fb0f803e21976ce160f506a90638cbb5c7
  - url: https://raw.githubusercontent.com/kubernetes-sigs/metrics-server/2a7c4b2c7d46552ff47f4aeaa3a735c582587ecd/manifests/base/deployment.yaml
    sha256: 18970227f17d0c6cb8e7a4a1cdde847117703afd3b0777badf8a006cfea252c2
  - url: https://raw.githubusercontent.com/kubernetes-sigs/metrics-server/2a7c4b2c7d46552ff47f4aeaa3a735c582587ecd/manifests/base/apiservice.yaml
    sha256: 03266df7891b56dfffebb855a031b524ed20c6736846417ccd491dd91c6c0ec3
# These files are a kustomize base: they have no labels or selectors, and name a staging image.
patches:
  - kind: Deployment
    name: metrics-server
    merge:
      metadata: &labelled {labels: &label {k8s-app: metrics-server}}
      spec:
        replicas: (( options.replicas ))
        selector: {matchLabels: *label}
        template:
          metadata: *labelled
          spec:
            containers:
              - name: metrics-server
                image: registry.k8s.io/metrics-server/metrics-server:(( 'v0.9.0' if cluster.minor >= 34 else 'v0.8.1' ))
  - kind: Deployment
    name: metrics-server
    when: options.insecureKubelets
    json: [{op: add, path: /spec/template/spec/containers/0/args/-, value: --kubelet-insecure-tls}]
  - {kind: Service, name: metrics-server, merge: {metadata: *labelled, spec: {selector: *label}}}
  - {kind: APIService, name: v1beta1.metrics.k8s.io, merge: {metadata: *labelled}}
  - {kind: ServiceAccount, name: metrics-server, merge: {metadata: *labelled}}
  - {kind: RoleBinding, name: metrics-server-auth-reader, merge: {metadata: *labelled}}
  - {kind: ClusterRole, name: "system:aggregated-metrics-reader", merge: {metadata: *labelled}}
  - {kind: ClusterRole, name: "system:metrics-server", merge: {metadata: *labelled}}
  - {kind: ClusterRoleBinding, name: "system:metrics-server", merge: {metadata: *labelled}}
  - {kind: ClusterRoleBinding, name: "metrics-server:system:auth-delegator", merge: {metadata: *labelled}}
