title: AWS cloud controller
purpose: Makes Elastic Load Balancers for Services, and initialises nodes that wait for it. For a cluster whose controller Slipway does not run.
home: https://github.com/kubernetes/cloud-provider-aws
category: cloud
version: 0.0.11
kubernetes: {from: "1.33", to: "1.36"}
namespace: kube-system
providers: [aws, own]
conflicts:
  - azure-cloud-controller
  - digitalocean-cloud-controller
  - gce-cloud-controller
  - hetzner-cloud-controller
  - ncp-cloud-controller
  - openstack-cloud-controller
options:
  - key: clusterTag
    label: Cluster's tag
    help: The ID in the tag kubernetes.io/cluster/ID, which the instances, their subnets and one of their security groups must have.
    type: text
    pattern: '[A-Za-z0-9][A-Za-z0-9._-]*'
  - {key: region, label: Region, help: By default that of the machines., type: text, pattern: '[a-z0-9-]+', example: eu-west-1}
  - key: accessKeyId
    label: Access key id
    help: Without it, the controller acts as the control planes' instance profile.
    type: text
    pattern: '[A-Z0-9]{16,128}'
  - {key: secretAccessKey, label: Secret access key, type: secret}
checks:
  - unless: not cloud.controller
    cause: Slipway runs this cluster's cloud controller already, and two would undo each other's work.
    remedy: Remove this add-on.
  - unless: cluster.backend not in ['eks', 'kops']
    cause: EKS and kOps run a cloud controller of their own.
    remedy: Remove this add-on.
  - unless: (options.accessKeyId is none) == (options.secretAccessKey is none)
    cause: Only half of an access key is given.
    remedy: Set both accessKeyId and secretAccessKey.
  - unless: cloud.controller or 'aws' not in cloud.providers or options.accessKeyId and options.clusterTag
    cause: Slipway gives instances a role and the cluster's tag only in a cluster that was created with a controller.
    remedy: Tag the instances, subnets and a security group, and set clusterTag, accessKeyId and secretAccessKey.
  - unless: cloud.controller or 'aws' not in cloud.providers
    warn: true
    cause: Slipway prepares the machines and firewalls for a controller only in a cluster that was created with one.
    remedy: "Let the balancers reach the node ports yourself, or create the cluster with `cloud: {controller: true}`."
  - unless: "'own' not in cloud.providers"
    warn: true
    cause: The controller finds a node's machine by its provider id, and Slipway gives your own machines none.
    remedy: Set each node's spec.providerID to aws:///ZONE/INSTANCE-ID with `kubectl patch node`.
objects:
  - apiVersion: v1
    kind: ConfigMap
    metadata: {name: aws-cloud-controller}
    data:
      # What is empty here, it reads from its own instance.
      cloud.conf: |
        [Global]
        Region = "(( options.region or (cloud.region if cloud.provider == 'aws' else none) or '' ))"
        KubernetesClusterID = "(( options.clusterTag or '' ))"
  - $when: options.accessKeyId
    apiVersion: v1
    kind: Secret
    metadata: {name: aws-cloud-controller}
    stringData:
      id: (( options.accessKeyId ))
      secret: (( options.secretAccessKey ))
chart: {repository: "https://kubernetes.github.io/cloud-provider-aws", name: aws-cloud-controller-manager}
values:
  image:
    tag: (( 'v1.33.4' if cluster.minor <= 33 else 'v1.34.3' if cluster.minor == 34 else 'v1.35.2' if cluster.minor == 35 else 'v1.36.1' ))
  args:
    - --v=2
    - --cloud-provider=aws
    - --cloud-config=/etc/config/cloud.conf
    - --cluster-name=(( options.clusterTag or 'kubernetes' ))
    - --configure-cloud-routes=false
    # Slipway's kubelets do not wait for a controller, and report their own addresses. So there it only makes balancers.
    - (( '--controllers=service-lb-controller' if cluster.backend == 'kubeadm' else none ))
  # It starts before the pod network and DNS, which wait for the nodes that it initialises.
  hostNetworking: true
  tolerations: [{operator: Exists}]
  env:
    - {$when: options.accessKeyId, name: AWS_ACCESS_KEY_ID, valueFrom: {secretKeyRef: {name: aws-cloud-controller, key: id}}}
    - {$when: options.accessKeyId, name: AWS_SECRET_ACCESS_KEY, valueFrom: {secretKeyRef: {name: aws-cloud-controller, key: secret}}}
  extraVolumes: [{name: config, configMap: {name: aws-cloud-controller}}]
  extraVolumeMounts: [{name: config, mountPath: /etc/config, readOnly: true}]
  podAnnotations:
    slipway.dev/settings: (( [options.region, options.secretAccessKey] | tojson | sha256 ))
