title: Traefik, internal
purpose: A second Traefik for what must stay off the internet. It serves only the ingress class `traefik-internal`.
home: https://traefik.io/traefik
category: ingress
version: 41.3.0
kubernetes: {from: "1.25"}
# Both Traefiks bring the same custom resource definitions, so they take turns.
after: [traefik, prometheus]
provides: [traefik.io/v1alpha1]
options:
  - key: exposure
    label: Reached through
    type: choice
    choices: [cluster-ip, node-port, load-balancer]
    default: cluster-ip
    help: >-
      cluster-ip: only from pods and nodes. node-port: 30081 and 30444 on every address of every node, public ones too.
      load-balancer: a balancer on the private network of AWS, Azure, DigitalOcean, Google, Hetzner, NCP or OpenStack.
  - key: allow
    label: Ranges that may use the balancer
    type: list
    default: [10.0.0.0/8, 172.16.0.0/12, 192.168.0.0/16]
    pattern: '[0-9]{1,3}(\.[0-9]{1,3}){3}/[0-9]{1,2}'
    help: Not every kind of balancer enforces this.
  - {key: replicas, label: Replicas, type: integer, default: 2, min: 1, max: 50}
  - {key: accessLog, label: Log every request, type: boolean, default: false}
chart: {repository: "https://traefik.github.io/charts", name: traefik}
values:
  global: {checkNewVersion: false}
  ingressClass: {name: traefik-internal, isDefaultClass: false}
  providers:
    kubernetesIngress: {ingressClass: traefik-internal}
    kubernetesCRD: {ingressClass: traefik-internal}
  deployment: {replicas: (( options.replicas ))}
  podDisruptionBudget: {enabled: true, maxUnavailable: 1}
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
      labelSelector: {matchLabels: {app.kubernetes.io/name: traefik}}
  service:
    # Those of every cloud, since an imported cluster's is not known. Each controller reads only its own.
    annotations:
      $when: options.exposure == 'load-balancer'
      load-balancer.hetzner.cloud/disable-public-network: "true"
      networking.gke.io/load-balancer-type: Internal
      service.beta.kubernetes.io/aws-load-balancer-internal: "true"
      service.beta.kubernetes.io/azure-load-balancer-internal: "true"
      service.beta.kubernetes.io/do-loadbalancer-network: INTERNAL
      service.beta.kubernetes.io/ncloud-load-balancer-internal: "true"
      service.beta.kubernetes.io/openstack-internal-load-balancer: "true"
    spec:
      type: "(( {'cluster-ip': 'ClusterIP', 'node-port': 'NodePort', 'load-balancer': 'LoadBalancer'}[options.exposure] ))"
      loadBalancerSourceRanges: (( options.allow if options.exposure == 'load-balancer' and options.allow else none ))
  ports:
    $when: options.exposure == 'node-port'
    web: {nodePort: 30081}
    websecure: {nodePort: 30444}
  accessLog: {enabled: (( options.accessLog )), format: json}
  metrics:
    $when: "'prometheus' in addons"
    prometheus: {service: {enabled: true}, serviceMonitor: {enabled: true}}
  resources: {requests: {cpu: 50m, memory: 96Mi}}
