title: AWS Node Termination Handler
purpose: >-
  Drains a node when EC2 gives notice that its spot instance will be taken back, or that it is due for maintenance. EKS's managed
  node groups do that for spot instances by themselves.
home: https://github.com/aws/aws-node-termination-handler
category: scaling
version: 0.27.6
kubernetes: {from: "1.29", to: "1.32"}
namespace: kube-system
providers: [aws]

options:
  - key: maintenance
    label: Drain for scheduled maintenance
    type: boolean
    default: true
  - key: rebalance
    label: When a spot instance is at risk
    type: choice
    choices: [ignore, cordon, drain]
    default: ignore
    help: EC2 may say so well before the two minutes' notice. Cordon or drain only if something then replaces the node.
  - key: nodeLabel
    label: Only on nodes with the label
    type: text
    pattern: '[A-Za-z0-9][A-Za-z0-9._/-]*=[A-Za-z0-9._-]*'
    example: lifecycle=spot
    help: "Omitted: on every node."
  - key: webhook
    label: Webhook address
    type: secret
    help: An incoming webhook of Mattermost or Slack, which is told of each notice.

objects:
  - $when: options.webhook
    apiVersion: v1
    kind: Secret
    metadata: {name: spot-termination-handler}
    stringData:
      webhookurl: (( options.webhook ))

chart: {url: "oci://public.ecr.aws/aws-ec2/helm/aws-node-termination-handler"}
values:
  fullnameOverride: spot-termination-handler
  # Slipway's instances keep their metadata from pods that have a network of their own.
  useHostNetwork: true
  enableSpotInterruptionDraining: true
  enableScheduledEventDraining: (( options.maintenance ))
  enableRebalanceMonitoring: (( options.rebalance == 'cordon' ))
  enableRebalanceDraining: (( options.rebalance == 'drain' ))
  excludeFromLoadBalancers: true
  emitKubernetesEvents: true
  daemonsetNodeSelector:
    $when: options.nodeLabel
    (( options.nodeLabel | split('=') | first )): (( options.nodeLabel | split('=') | last ))
  webhookURLSecretName: (( 'spot-termination-handler' if options.webhook else none ))
  podAnnotations:
    $when: options.webhook
    slipway.dev/secrets: (( options.webhook | sha256 ))
  resources:
    requests: {cpu: 10m, memory: 64Mi}
