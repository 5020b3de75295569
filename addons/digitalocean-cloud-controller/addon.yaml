title: DigitalOcean cloud controller
purpose: Makes DigitalOcean load balancers for Services, and initialises nodes that wait for it. For a cluster whose controller Slipway does not run.
home: https://github.com/digitalocean/digitalocean-cloud-controller-manager
category: cloud
version: 0.1.68
namespace: kube-system
providers: [digitalocean, own]
conflicts:
  - aws-cloud-controller
  - azure-cloud-controller
  - gce-cloud-controller
  - hetzner-cloud-controller
  - ncp-cloud-controller
  - openstack-cloud-controller
options:
  - {key: token, label: API token, help: It must be allowed to manage load balancers and to read Droplets., type: secret, required: true}
  - {key: vpcId, label: VPC's id, help: Needed unless the Droplets are in their region's default VPC., type: text, pattern: '[0-9a-f-]+'}
  - key: balancerType
    label: Balancers' type
    help: REGIONAL_NETWORK needs each Service's ports open to its clients on every node.
    type: choice
    choices: [REGIONAL, REGIONAL_NETWORK]
    default: REGIONAL
checks:
  - unless: not cloud.controller
    cause: Slipway runs this cluster's cloud controller already, and two would undo each other's work.
    remedy: Remove this add-on.
  - unless: cloud.controller or 'digitalocean' not in cloud.providers or options.vpcId
    cause: Balancers would be made in the region's default VPC, and not in the cluster's.
    remedy: Set the option vpcId.
  - unless: cloud.controller or 'digitalocean' not in cloud.providers
    warn: true
    cause: Slipway prepares the machines and firewalls for a controller only in a cluster that was created with one.
    remedy: "Let the balancers reach the node ports yourself, or create the cluster with `cloud: {controller: true}`."
  - unless: "'own' not in cloud.providers"
    warn: true
    cause: The controller finds a node's Droplet by the node's name, since Slipway gives your own machines no provider id.
    remedy: Give each host the name that its machine has at DigitalOcean.
manifests:
  - url: https://raw.githubusercontent.com/digitalocean/digitalocean-cloud-controller-manager/cee2339f4fcb9068529a15b40d0f98ba568b9c8f/releases/digitalocean-cloud-controller-manager/v0.1.68.yml
    sha256: 7b35a90b045d4af4b6b0502c30ad561f2eef5bf0d27a24d9f8a286e6b4055866
patches:
  - kind: Deployment
    name: digitalocean-cloud-controller-manager
    merge:
      spec:
        # It elects no leader, so two must never run.
        strategy: {type: Recreate}
        template:
          metadata: {annotations: {slipway.dev/settings: (( options.token | sha256 ))}}
          spec:
            containers:
              - name: digitalocean-cloud-controller-manager
                env:
                  - {name: DO_ACCESS_TOKEN, valueFrom: {secretKeyRef: {name: digitalocean-cloud-controller, key: DO_ACCESS_TOKEN}}}
                  - {name: DEFAULT_LB_TYPE, value: (( options.balancerType ))}
                  - {$when: options.vpcId, name: DO_CLUSTER_VPC_ID, value: (( options.vpcId ))}
                  # Deleting the cluster finds balancers by the tag that is made of this.
                  - $when: cloud.provider == 'digitalocean' and cloud.region
                    name: DO_CLUSTER_ID
                    value: slipway-(( cluster.id ))-(( cloud.region ))
    json:
      # It starts before the pod network, which waits for the nodes that it initialises.
      - {op: add, path: /spec/template/spec/tolerations/-, value: {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoSchedule}}
      # Slipway's kubelets do not wait for a controller, and report their own addresses. So there it only makes balancers.
      - $when: cluster.backend == 'kubeadm'
        op: add
        path: /spec/template/spec/containers/0/command/-
        value: --controllers=service-lb-controller
objects:
  # digitalocean-volumes reads it too.
  - apiVersion: v1
    kind: Secret
    metadata: {name: digitalocean-cloud-controller}
    stringData: {DO_ACCESS_TOKEN: (( options.token ))}
