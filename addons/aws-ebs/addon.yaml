title: Amazon EBS
purpose: Gives each claim an encrypted EBS volume, in the class ebs.
home: https://github.com/kubernetes-sigs/aws-ebs-csi-driver
category: storage
version: 2.64.0
namespace: kube-system
providers: [aws, tumblebug, own]
after: [aws-cloud-controller]
options:
  - key: accessKeyId
    label: Access key id
    help: Of an IAM user with the policy AmazonEBSCSIDriverPolicyV2. Leave it out where pods get a role by other means.
    type: text
    pattern: '[A-Z0-9]{16,128}'
  - {key: secretAccessKey, label: Secret access key, type: secret}
  - key: roleArn
    label: IAM role
    help: In place of a key, on a cluster that has IAM roles for service accounts.
    type: text
    pattern: 'arn:[a-z-]+:iam::[0-9]{12}:role/[A-Za-z0-9+=,.@_/-]+'
  - {key: region, label: Region, help: By default that of the machines., type: text, pattern: '[a-z0-9-]+', example: eu-west-1}
  - {key: volumeType, label: Volume type, type: choice, choices: [gp3, gp2, st1, sc1], default: gp3}
  - {key: defaultClass, label: Make it the default class, type: boolean, default: true}
  - key: reclaimPolicy
    label: When a claim is deleted
    help: Whether its volume and data go with it. Volumes that exist keep their policy.
    type: choice
    choices: [Delete, Retain]
    default: Delete
checks:
  - unless: (options.accessKeyId is none) == (options.secretAccessKey is none)
    cause: Only half of an access key is given.
    remedy: Set both accessKeyId and secretAccessKey.
  - unless: options.accessKeyId or cluster.backend != 'kubeadm' or cloud.providers == ['own']
    cause: The machines that Slipway makes have no role that may manage volumes.
    remedy: Set accessKeyId and secretAccessKey to those of an IAM user with the policy AmazonEBSCSIDriverPolicyV2.
  - unless: options.region or cloud.provider == 'aws' or not cloud.providers
    cause: The driver serves one region, and the profile does not say which AWS region has all the machines.
    remedy: Set the option region.
  - unless: "'own' not in cloud.providers and 'tumblebug' not in cloud.providers"
    warn: true
    cause: The driver starts only on EC2 instances, and Slipway cannot tell whether all the machines are.
    remedy: If they are not, use local-path or nfs.
objects:
  - $when: options.accessKeyId
    apiVersion: v1
    kind: Secret
    metadata: {name: aws-ebs}
    stringData:
      id: (( options.accessKeyId ))
      secret: (( options.secretAccessKey ))
  # Not the chart's, since a change to a class means making it again, which Helm will not do.
  - apiVersion: storage.k8s.io/v1
    kind: StorageClass
    metadata:
      name: ebs
      annotations:
        storageclass.kubernetes.io/is-default-class: (( 'true' if options.defaultClass else 'false' ))
    provisioner: ebs.csi.aws.com
    parameters: {type: (( options.volumeType )), encrypted: "true"}
    reclaimPolicy: (( options.reclaimPolicy ))
    volumeBindingMode: WaitForFirstConsumer
    allowVolumeExpansion: true
chart: {repository: "https://kubernetes-sigs.github.io/aws-ebs-csi-driver", name: aws-ebs-csi-driver}
values:
  awsAccessSecret: {$when: options.accessKeyId, name: aws-ebs, keyId: id, accessKey: secret}
  controller:
    region: (( options.region or (cloud.region if cloud.provider == 'aws' else none) ))
    # Deleting the cluster finds volumes by this tag.
    k8sTagClusterId: (( cluster.id if cloud.provider == 'aws' else none ))
    podAnnotations:
      $when: options.accessKeyId
      slipway.dev/settings: (( options.secretAccessKey | sha256 ))
    serviceAccount:
      $when: options.roleArn
      annotations: {eks.amazonaws.com/role-arn: (( options.roleArn ))}
  node:
    # With a hop limit of 1, only the node's own network reaches the instance's metadata.
    hostNetwork: true
    enableWindows: (( cluster.backend != 'kubeadm' ))
