title: rtcd
purpose: >-
  Carries the audio and video of Mattermost Calls. Give the plugin http://rtcd.rtcd.svc:8045,
  and open port 8443, UDP and TCP, of rtcd's nodes to the callers.
home: https://github.com/mattermost/rtcd
category: application
version: 1.4.1
options:
  - {key: replicas, label: Replicas, type: integer, default: 1, min: 1, max: 50, help: Each needs a node of its own.}
  - key: pool
    label: Pool
    type: text
    pattern: '[a-z0-9]([a-z0-9-]*[a-z0-9])?'
    help: Run only on this pool's nodes, whatever their taints.
  - key: publicAddress
    label: Address that callers reach
    type: text
    pattern: '[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?'
    help: "For one replica behind NAT. Omitted: the node's own addresses, and what the STUN server sees."
  - key: stunServer
    label: STUN server
    type: text
    pattern: '[A-Za-z0-9][A-Za-z0-9.-]*:[0-9]{1,5}'
    example: stun.example.com:3478
    help: Each replica asks it for its public address. Most clouds need this.
  - key: drainSeconds
    label: Seconds to wait for calls to end
    type: integer
    default: 300
    min: 0
    max: 86400
    help: Before a pod is replaced. With more than 600, raise the add-on's `timeout` too.
checks:
  - unless: options.replicas == 1 or not options.publicAddress
    cause: Several replicas cannot share one public address.
    remedy: Give `stunServer` instead of `publicAddress`.
  - unless: cloud.providers and 'own' not in cloud.providers
    warn: true
    cause: Whoever reaches port 8045 of rtcd's nodes can register with it and use it.
    remedy: Keep that port behind a firewall.
chart: {repository: "https://helm.mattermost.com", name: mattermost-rtcd}
values:
  fullnameOverride: rtcd
  # The chart's own is `latest`.
  image: {tag: v1.2.6}
  configuration:
    replicas: (( options.replicas ))
    terminationGracePeriod: (( options.drainSeconds ))
    # The chart writes these into its YAML as they are, so each brings its quotes.
    environmentVariables:
      # A new pod knows no clients, so the plugin must be able to register again.
      RTCD_API_SECURITY_ALLOWSELFREGISTRATION: '"true"'
      RTCD_LOGGER_ENABLEFILE: '"false"'
      RTCD_RTC_ICEHOSTOVERRIDE: (( options.publicAddress | tojson if options.publicAddress else none ))
      RTCD_RTC_ICESERVERS: "(( ['stun:' ~ options.stunServer] | tojson | tojson if options.stunServer else none ))"
  # The chart demands a zone for each replica. Their ports already keep them on separate nodes.
  affinity: {podAntiAffinity: {requiredDuringSchedulingIgnoredDuringExecution: []}}
  nodeSelector: {slipway.dev/pool: (( options.pool ))}
  tolerations: "(( [{'operator': 'Exists', 'effect': 'NoSchedule'}] if options.pool else none ))"
  podSecurityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
  securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
  resources: {requests: {cpu: 250m, memory: 256Mi}}
ready: {seconds: 900}
