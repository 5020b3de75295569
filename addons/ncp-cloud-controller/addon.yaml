title: NCP cloud controller
purpose: >-
  Runs a cloud controller for NAVER Cloud Platform's VPC from an image of your choice, since NAVER publishes none. It is
  configured as CB-Ladybug's was.
home: https://github.com/cloud-barista/cb-ladybug
category: cloud
namespace: kube-system
providers: [tumblebug, own]
conflicts:
  - aws-cloud-controller
  - azure-cloud-controller
  - digitalocean-cloud-controller
  - gce-cloud-controller
  - hetzner-cloud-controller
  - openstack-cloud-controller
options:
  - key: image
    label: Image
    help: It gets your keys, so choose one that you trust. It must know the cloud provider ncp.
    type: text
    required: true
    pattern: '\S+'
    example: registry.example.com/ncp-cloud-controller:1.0.0
  - {key: accessKey, label: Access key, type: text, required: true, pattern: '[A-Za-z0-9_]+', example: ncp_iam_EXAMPLE}
  - {key: secretKey, label: Secret key, type: secret, required: true}
  - {key: subnet, label: The nodes' subnet number, type: integer, required: true, min: 1, example: "12345"}
  - key: balancerSubnet
    label: The balancers' subnet number
    help: NCP keeps balancers in a subnet of their own, which you must make first.
    type: integer
    required: true
    min: 1
    example: "12346"
  - key: clusterName
    label: Cluster's name at the cloud
    help: Balancers are named after it, so keep the one that an earlier controller had. By default it is the cluster's id.
    type: text
    pattern: '[A-Za-z][A-Za-z0-9-]*'
checks:
  - unless: not cloud.controller
    cause: Slipway runs this cluster's cloud controller already, and two would undo each other's work.
    remedy: Remove this add-on.
  - unless: options.subnet != options.balancerSubnet
    cause: The nodes and the balancers cannot share a subnet.
    remedy: Make a subnet for load balancers in the nodes' VPC, and set balancerSubnet to its number.
  - unless: cluster.backend != 'kubeadm'
    warn: true
    cause: The nodes lack provider ids of the form ncp:///SERVER-NUMBER, so the controller can find their servers only by name.
    remedy: Check that a Service's balancer gets the nodes as its targets.
objects:
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: ncp-cloud-controller}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRole
    metadata: {name: "slipway:ncp-cloud-controller"}
    rules:
      - {apiGroups: [""], resources: [nodes, nodes/status, services, services/status], verbs: [get, list, watch, update, patch]}
      - {apiGroups: [""], resources: [nodes], verbs: [delete]}
      - {apiGroups: [""], resources: [configmaps, endpoints], verbs: [get, list, watch]}
      - {apiGroups: [""], resources: [events], verbs: [create, update, patch]}
      - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, list, watch, create, update]}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: "slipway:ncp-cloud-controller"}
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "slipway:ncp-cloud-controller"}
    subjects: [{kind: ServiceAccount, name: ncp-cloud-controller, namespace: (( namespace ))}]
  - apiVersion: v1
    kind: Secret
    metadata: {name: ncp-cloud-controller}
    stringData:
      # In git-config's syntax, which lacks some of JSON's escapes.
      cloud.conf: |
        [Global]
        cluster-name = "(( options.clusterName or cluster.id ))"
        access-key = "(( options.accessKey ))"
        secret-key = "(( options.secretKey | replace('\\', '\\\\') | replace('"', '\\"') ))"
        subnet-no = "(( options.subnet ))"
        lb-subnet-no = "(( options.balancerSubnet ))"
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: ncp-cloud-controller}
    spec:
      selector: {matchLabels: &label {app.kubernetes.io/name: ncp-cloud-controller}}
      template:
        metadata:
          labels: *label
          annotations: {slipway.dev/settings: (( options | tojson | sha256 ))}
        spec:
          serviceAccountName: ncp-cloud-controller
          priorityClassName: system-cluster-critical
          nodeSelector: {node-role.kubernetes.io/control-plane: ""}
          # It starts before the pod network and DNS, which wait for the nodes that it initialises.
          hostNetwork: true
          dnsPolicy: Default
          tolerations: [{operator: Exists}]
          volumes: [{name: config, secret: {secretName: ncp-cloud-controller}}]
          containers:
            - name: controller
              image: (( options.image ))
              args:
                - --cloud-provider=ncp
                - --cloud-config=/etc/config/cloud.conf
                - --configure-cloud-routes=false
                # Slipway's kubelets do not wait for a controller, and report their own addresses. So there it only makes balancers.
                - (( '--controllers=service' if cluster.backend == 'kubeadm' else none ))
              volumeMounts: [{name: config, mountPath: /etc/config, readOnly: true}]
              resources: {requests: {cpu: 50m, memory: 64Mi}}
