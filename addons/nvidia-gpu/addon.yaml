title: NVIDIA GPU Operator
purpose: Finds the nodes with NVIDIA GPUs, sets up their driver and runtime, and lets pods ask for `nvidia.com/gpu`.
home: https://docs.nvidia.com/datacenter/cloud-native/gpu-operator/overview.html
category: hardware
version: v26.7.0
kubernetes: {from: "1.33", to: "1.36"}
namespace: gpu-operator
after: [prometheus]
provides: [nvidia.com/v1, nfd.k8s-sigs.io/v1alpha1]

options:
  - key: driver
    label: Install the driver
    type: boolean
    default: true
    help: Turn it off if the machines have one already. NVIDIA has driver images for Ubuntu, RHEL and Rocky Linux, but not for Debian.
  - key: driverVersion
    label: Driver version
    type: text
    pattern: '[0-9]+\.[0-9]+(\.[0-9]+)?'
    example: 595.91.07
    help: "A change evicts the pods that use GPUs, a node at a time. Omitted: the one that this operator was released with."
  - key: toolkit
    label: Install the container toolkit
    type: boolean
    default: true
    help: It configures and restarts containerd on each GPU node. Turn it off if the machines' image has the toolkit.
  - key: sharing
    label: Pods for each GPU
    type: integer
    default: 1
    min: 1
    max: 64
    help: Above 1, pods take turns on a GPU. They share its memory, and one's fault can stop the others.
  - key: mig
    label: Multi-instance GPUs
    type: choice
    choices: [single, mixed]
    default: single
    help: "`single` offers equal partitions as `nvidia.com/gpu`. `mixed` offers each size under a name of its own."
  - key: discovery
    label: Install Node Feature Discovery
    type: boolean
    default: true
    help: It labels the nodes that have GPUs. Turn it off if the cluster runs it already.

checks:
  - unless: options.driver or not options.driverVersion
    cause: "`driverVersion` is set, but the operator is not to install a driver."
    remedy: Remove `driverVersion`, or turn `driver` on.

chart: {repository: "https://helm.ngc.nvidia.com/nvidia", name: gpu-operator}
values:
  # Its pods are privileged, so it labels its namespace for Pod Security admission.
  psa: {enabled: true}
  nfd:
    enabled: (( options.discovery ))
  driver:
    enabled: (( options.driver ))
    version: (( options.driverVersion ))
  toolkit:
    enabled: (( options.toolkit ))
  mig:
    strategy: (( options.mig ))
  devicePlugin:
    config:
      $when: options.sharing > 1
      create: true
      # The operator does not watch the ConfigMap. A new name restarts the plugin.
      name: time-slicing-(( options.sharing ))
      default: shared
      data:
        shared: |
          version: v1
          sharing:
            timeSlicing:
              resources: [{name: nvidia.com/gpu, replicas: (( options.sharing ))}]
  dcgmExporter:
    serviceMonitor:
      enabled: (( 'prometheus' in addons ))

ready:
  # The driver is compiled on each node.
  seconds: 1800
  objects:
    - {apiVersion: nvidia.com/v1, kind: ClusterPolicy, name: cluster-policy, condition: Ready}
