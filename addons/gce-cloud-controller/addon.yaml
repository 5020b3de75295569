title: Google Cloud controller
purpose: Makes Google Cloud load balancers for Services, and initialises nodes that wait for it. For a cluster whose controller Slipway does not run.
home: https://github.com/kubernetes/cloud-provider-gcp
category: cloud
version: 36.0.7
kubernetes: {from: "1.33", to: "1.37"}
namespace: kube-system
providers: [gce, own]
conflicts:
  - aws-cloud-controller
  - azure-cloud-controller
  - digitalocean-cloud-controller
  - hetzner-cloud-controller
  - ncp-cloud-controller
  - openstack-cloud-controller
options:
  - key: nodeTags
    label: Nodes' network tags
    help: The controller's firewall rules target instances with these.
    type: list
    required: true
    pattern: &name '[a-z]([a-z0-9-]*[a-z0-9])?'
    example: shop-node
  - {key: network, label: Network, help: By default that of the controller's instance., type: text, pattern: *name}
  - {key: subnet, label: Subnet, help: For internal balancers., type: text, pattern: *name}
  - key: serviceAccountKey
    label: Service account key
    help: >-
      The JSON key of an account with the roles compute.viewer, compute.loadBalancerAdmin and compute.securityAdmin.
      Without it, the controller acts as the control planes' service account.
    type: secret
checks:
  - unless: not cloud.controller
    cause: Slipway runs this cluster's cloud controller already, and two would undo each other's work.
    remedy: Remove this add-on.
  - unless: cloud.controller or 'gce' not in cloud.providers or options.serviceAccountKey
    cause: Slipway gives instances a service account only in a cluster that was created with a controller.
    remedy: Set the option serviceAccountKey.
  - unless: "'own' not in cloud.providers"
    warn: true
    cause: The controller finds a node's instance by the node's name.
    remedy: Give each host the name that its machine has in Compute Engine.
manifests:
  - url: https://raw.githubusercontent.com/kubernetes/cloud-provider-gcp/6827a51ec5c30d9fa9ad88974f0924a4d60e7989/deploy/packages/default/manifest.yaml
    sha256: 46ffa27d31d17a8f7cbfbabefa61b6031def573763bb7be1b3bc0d5525e91970
# This file leaves the arguments, the configuration and the API's address to an installer.
patches:
  - kind: DaemonSet
    name: cloud-controller-manager
    merge:
      spec:
        template:
          metadata: {annotations: {slipway.dev/settings: (( options | tojson | sha256 ))}}
          spec:
            # It starts before the pod network and DNS, which wait for the nodes that it initialises.
            dnsPolicy: Default
            tolerations: [{operator: Exists}]
            containers:
              - name: cloud-controller-manager
                # Not every release has an image, and a controller may be one minor release behind its API server.
                image: >-
                  registry.k8s.io/cloud-provider-gcp/cloud-controller-manager:(( 'v33.1.1' if cluster.minor <= 34
                  else 'v35.0.0' if cluster.minor == 35 else 'v36.0.7' ))
                command: [/cloud-controller-manager]
                args:
                  - --cloud-provider=gce
                  - --cloud-config=/etc/config/gce.conf
                  - --allocate-node-cidrs=false
                  - --configure-cloud-routes=false
                  # Slipway's kubelets do not wait for a controller, and report their own addresses. So there it only makes balancers.
                  - >-
                    --controllers=service-lb-controller(( '' if cluster.backend == 'kubeadm'
                    else ',cloud-node-controller,cloud-node-lifecycle-controller' ))
    json:
      - op: replace
        path: /spec/template/spec/containers/0/env
        value: [{$when: options.serviceAccountKey, name: GOOGLE_APPLICATION_CREDENTIALS, value: /etc/config/key.json}]
      - {op: replace, path: /spec/template/spec/containers/0/volumeMounts, value: [{name: config, mountPath: /etc/config, readOnly: true}]}
      - {op: replace, path: /spec/template/spec/volumes, value: [{name: config, secret: {secretName: gce-cloud-controller}}]}
  # All its controllers act as its one service account.
  - kind: ClusterRole
    name: "system:cloud-controller-manager"
    json: [{op: add, path: /rules/-, value: {apiGroups: [""], resources: [nodes], verbs: [delete]}}]
  # It keeps an id in a ConfigMap, and makes no balancer without it.
  - kind: Role
    name: "system::leader-locking-cloud-controller-manager"
    json: [{op: add, path: /rules/-, value: {apiGroups: [""], resources: [configmaps], verbs: [get, create]}}]
objects:
  - apiVersion: v1
    kind: Secret
    metadata: {name: gce-cloud-controller}
    stringData:
      key.json: (( options.serviceAccountKey ))
      # The token URL nil makes it use the key, and not the instance's account.
      gce.conf: |
        [global]
        multizone = true
        network-name = "(( options.network or '' ))"
        subnetwork-name = "(( options.subnet or '' ))"
        token-url = "(( 'nil' if options.serviceAccountKey else '' ))"
        (% for tag in options.nodeTags %)
        node-tags = "(( tag ))"
        (% endfor %)
