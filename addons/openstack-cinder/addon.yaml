title: OpenStack Cinder
purpose: Gives each claim a Cinder volume, in the class cinder. Its chart mounts the credentials on every node.
home: https://github.com/kubernetes/cloud-provider-openstack
category: storage
version: 2.36.0
kubernetes: {from: "1.33", to: "1.36"}
namespace: kube-system
providers: [openstack, tumblebug, own]
after: [openstack-cloud-controller]
options:
  - key: authUrl
    label: Keystone's URL
    help: Leave this and the next four out to sign in as the cloud's controller does.
    type: text
    pattern: 'https?://[^\s"\\]+'
    example: https://keystone.example.com:5000/v3
  - {key: credentialId, label: Application credential's id, type: text, pattern: '[A-Za-z0-9-]+'}
  - {key: credentialSecret, label: Application credential's secret, type: secret}
  - {key: region, label: Region, help: By default that of the machines., type: text, pattern: '[^"\\\n]+', example: RegionOne}
  - key: ca
    label: Certificate authority
    help: For a cloud with a private one. Its PEM file, in base64 on one line.
    type: text
    pattern: 'LS0tLS1[A-Za-z0-9+/]+={0,2}'
  - {key: volumeType, label: Volume type, help: By default the cloud's own choice., type: text}
  - key: zones
    label: Volumes follow their server's zone
    help: Turn it off where Cinder's availability zones are not named as Nova's are.
    type: boolean
    default: true
  - {key: defaultClass, label: Make it the default class, type: boolean, default: true}
  - key: reclaimPolicy
    label: When a claim is deleted
    help: Whether its volume and data go with it. Volumes that exist keep their policy.
    type: choice
    choices: [Delete, Retain]
    default: Delete
checks:
  - unless: options.credentialSecret or cloud.controller or 'openstack-cloud-controller' in addons
    cause: The cluster has no cloud controller whose credentials the driver could use.
    remedy: Set authUrl, credentialId and credentialSecret.
  - unless: "[options.authUrl, options.credentialId, options.credentialSecret] | select | list | length in [0, 3]"
    cause: Only a part of an application credential is given.
    remedy: Set all of authUrl, credentialId and credentialSecret.
  - unless: "'own' not in cloud.providers and 'tumblebug' not in cloud.providers"
    warn: true
    cause: The driver works only on OpenStack servers, and Slipway cannot tell whether all the machines are.
    remedy: If they are not, use local-path or nfs.
objects:
  - $when: options.credentialSecret
    apiVersion: v1
    kind: Secret
    metadata: {name: openstack-cinder}
    data: {$when: options.ca, ca.pem: (( options.ca ))}
    stringData:
      # In git-config's syntax, which lacks some of JSON's escapes.
      cloud.conf: |
        [Global]
        auth-url = "(( options.authUrl ))"
        application-credential-id = "(( options.credentialId ))"
        application-credential-secret = "(( options.credentialSecret | replace('\\', '\\\\') | replace('"', '\\"') ))"
        region = "(( options.region or (cloud.region if cloud.provider == 'openstack' else none) or '' ))"
        ca-file = "(( '/etc/config/ca.pem' if options.ca else '' ))"
  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata:
      name: cinder
      annotations:
        storageclass.kubernetes.io/is-default-class: (( 'true' if options.defaultClass else 'false' ))
    provisioner: cinder.csi.openstack.org
    parameters: {type: (( options.volumeType )), csi.storage.k8s.io/fstype: ext4}
    reclaimPolicy: (( options.reclaimPolicy ))
    volumeBindingMode: WaitForFirstConsumer
    allowVolumeExpansion: true
chart: {repository: "https://kubernetes.github.io/cloud-provider-openstack", name: openstack-cinder-csi}
values:
  # Deleting the cluster finds volumes by this.
  clusterID: (( cluster.id ))
  priorityClassName: system-node-critical
  storageClass: {enabled: false}
  secret:
    enabled: true
    name: >-
      (( 'openstack-cinder' if options.credentialSecret else 'cloud-controller-manager-files' if cloud.controller
      else 'openstack-cloud-controller' ))
  csi:
    plugin:
      image:
        tag: (( 'v1.33.1' if cluster.minor <= 33 else 'v1.34.1' if cluster.minor == 34 else 'v1.35.0' if cluster.minor == 35 else 'v1.36.0' ))
      extraArgs: (( none if options.zones else '- --with-topology=false' ))
      volumes: []
      volumeMounts:
        - {name: cloud-config, mountPath: /etc/config, readOnly: true}
        # Where the configuration of the controller that Slipway runs looks for its certificate authority.
        - {$when: cloud.controller, name: cloud-config, mountPath: /etc/cloud-controller, readOnly: true}
      controllerPlugin:
        podAnnotations:
          $when: options.credentialSecret
          slipway.dev/settings: >-
            (( [options.authUrl, options.credentialId, options.credentialSecret, options.region, options.ca] | tojson | sha256 ))
