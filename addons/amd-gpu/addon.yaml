title: AMD GPU Operator
purpose: Finds the nodes with AMD Instinct GPUs and lets pods ask for `amd.com/gpu`. It can build and load their driver too.
home: https://github.com/ROCm/gpu-operator
category: hardware
version: v1.5.1
kubernetes: {from: "1.29", to: "1.36"}
namespace: kube-amd-gpu
needs:
  # For the webhook of Kernel Module Management, which loads the driver.
  - {addon: cert-manager, when: options.driverImage}
after: [nvidia-gpu, prometheus]
provides: [amd.com/v1alpha1]

options:
  - key: driverImage
    label: Repository for driver images
    type: text
    pattern: '[a-z0-9.-]+(:[0-9]+)?(/[a-z0-9._-]+)+'
    example: registry.example.com/amdgpu
    help: >-
      With it, the operator builds a driver for each kernel, pushes it there and loads it. That does not work on Debian. Omitted:
      the machines' own `amdgpu` module is used.
  - key: driverVersion
    label: Driver version
    type: text
    pattern: '[0-9]+\.[0-9]+(\.[0-9]+)?'
    example: 30.20.1
    help: "Omitted: the one that this operator was released with."
  - key: registrySecret
    label: Secret for that repository
    type: text
    pattern: '[a-z0-9]([a-z0-9.-]*[a-z0-9])?'
    help: The name of a `kubernetes.io/dockerconfigjson` Secret in the namespace `kube-amd-gpu`, which may push and pull.
  - key: virtual
    label: The GPUs are virtual functions
    type: boolean
    default: false
    help: Turn it on for virtual machines that are given an SR-IOV share of a GPU. Otherwise no node is found.
  - key: discovery
    label: Install Node Feature Discovery
    type: boolean
    default: true
    help: It labels the nodes that have GPUs. Turn it off if the cluster runs it already. Beside `nvidia-gpu`, that one's is used.

checks:
  - unless: options.driverImage or not (options.driverVersion or options.registrySecret)
    cause: "`driverVersion` and `registrySecret` are for a driver that the operator builds, and it has nowhere to push one."
    remedy: Set `driverImage`, or remove them to use the machines' own driver.

chart: {repository: "https://rocm.github.io/gpu-operator", name: gpu-operator-charts}
values:
  kubernetesClusterDomain: (( cluster.domain ))
  node-feature-discovery:
    enabled: (( options.discovery and 'nvidia-gpu' not in addons ))
  kmm:
    enabled: (( options.driverImage is not none ))
    watch: (( options.driverImage is not none ))
    kubernetesClusterDomain: (( cluster.domain ))
  # It would bring Argo Workflows, to drain and reboot nodes by itself.
  remediation: {enabled: false, installCRDs: false}
  # Otherwise the DeviceConfig would keep the options of the first installation.
  crds:
    defaultCR: {install: true, upgrade: true}
  deviceConfig:
    spec:
      selector:
        $when: options.virtual
        # Helm merges it with the chart's own, and only a null takes a label out.
        feature.node.kubernetes.io/amd-gpu: null
        feature.node.kubernetes.io/amd-vgpu: "true"
      driver:
        $when: options.driverImage
        enable: true
        blacklist: true
        image: (( options.driverImage ))
        version: (( options.driverVersion ))
        imageRegistrySecret:
          name: (( options.registrySecret ))
      metricsExporter:
        prometheus:
          serviceMonitor:
            enable: (( 'prometheus' in addons ))

ready:
  seconds: 900
