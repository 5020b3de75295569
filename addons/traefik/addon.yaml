title: Traefik
purpose: Routes requests from outside to the cluster's Services. Its ingress class, `traefik`, is the default.
home: https://traefik.io/traefik
category: ingress
version: 41.3.0
kubernetes: {from: "1.25"}
after: [prometheus]
provides: [traefik.io/v1alpha1]
options:
  - key: exposure
    label: Reached through
    type: choice
    choices: [node-port, host-port, load-balancer]
    default: node-port
    help: >-
      node-port: 30080 and 30443 of every node. host-port: 80 and 443 of every worker, with a pod on each.
      load-balancer: a balancer, which a cloud's controller or the like must make. Slipway opens no firewall for the first two.
  - {key: replicas, label: Replicas, type: integer, default: 2, min: 1, max: 50, help: Not used with host-port.}
  - key: redirectToHttps
    label: Redirect HTTP to HTTPS
    type: boolean
    default: false
    help: To port 443, so with node-port something in front must forward that.
  - key: readTimeout
    label: Seconds to read a request
    type: integer
    default: 600
    min: 1
    max: 86400
    help: An upload that takes longer is cut off.
  - {key: accessLog, label: Log every request, type: boolean, default: false}
chart: {repository: "https://traefik.github.io/charts", name: traefik}
values:
  global: {checkNewVersion: false}
  ingressClass: {name: traefik, isDefaultClass: true}
  # Otherwise it serves every class of Traefik's, which would publish those of traefik-internal.
  providers: {kubernetesIngress: {ingressClass: traefik}}
  deployment:
    kind: (( 'DaemonSet' if options.exposure == 'host-port' else 'Deployment' ))
    replicas: (( options.replicas ))
  # A new pod cannot have the host's ports until the old one has gone.
  updateStrategy:
    $when: options.exposure == 'host-port'
    rollingUpdate: {maxUnavailable: 1, maxSurge: 0}
  podDisruptionBudget: {enabled: (( options.exposure != 'host-port' )), maxUnavailable: 1}
  topologySpreadConstraints:
    - maxSkew: 1
      topologyKey: kubernetes.io/hostname
      whenUnsatisfiable: ScheduleAnyway
      labelSelector: {matchLabels: {app.kubernetes.io/name: traefik}}
  service:
    spec:
      type: "(( {'node-port': 'NodePort', 'host-port': 'ClusterIP', 'load-balancer': 'LoadBalancer'}[options.exposure] ))"
  ports:
    web:
      nodePort: (( 30080 if options.exposure == 'node-port' else none ))
      hostPort: (( 80 if options.exposure == 'host-port' else none ))
      transport: {respondingTimeouts: {readTimeout: (( options.readTimeout ))s}}
      http:
        $when: options.redirectToHttps
        redirections: {entryPoint: {to: websecure, scheme: https, permanent: true}}
    websecure:
      nodePort: (( 30443 if options.exposure == 'node-port' else none ))
      hostPort: (( 443 if options.exposure == 'host-port' else none ))
      transport: {respondingTimeouts: {readTimeout: (( options.readTimeout ))s}}
  accessLog: {enabled: (( options.accessLog )), format: json}
  metrics:
    $when: "'prometheus' in addons"
    prometheus: {service: {enabled: true}, serviceMonitor: {enabled: true}}
  resources: {requests: {cpu: 50m, memory: 96Mi}}
