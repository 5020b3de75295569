title: Fluent Bit
purpose: Sends the logs of every pod, kubelet and containerd to OpenSearch, Elasticsearch or Loki.
home: https://fluentbit.io
category: logging
version: 0.58.1
after: [prometheus]
options:
  - {key: store, label: Kind of store, type: choice, choices: [opensearch, elasticsearch, loki], default: opensearch}
  - key: host
    label: Its host
    type: text
    required: true
    pattern: '[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?'
    example: logs.example.com
  - {key: port, label: Its port, type: integer, default: 443, min: 1, max: 65535}
  - {key: tls, label: Use TLS, type: boolean, default: true}
  - {key: user, label: User, type: text, pattern: '[A-Za-z0-9._@+-]+'}
  - {key: password, label: Password, type: secret}
checks:
  - unless: (not options.user) == (not options.password)
    cause: Only one of `user` and `password` is set.
    remedy: Set both, or neither.
  - unless: options.tls or not options.password
    warn: true
    cause: The password would be sent unencrypted.
    remedy: Turn `tls` on.
objects:
  - $when: options.password
    apiVersion: v1
    kind: Secret
    metadata: {name: fluent-bit-store}
    stringData: {STORE_PASSWORD: (( options.password ))}
chart: {repository: "https://fluent.github.io/helm-charts", name: fluent-bit}
values:
  testFramework: {enabled: false}
  tolerations: [{operator: Exists}]
  priorityClassName: system-node-critical
  resources: {requests: {cpu: 20m, memory: 64Mi}, limits: {memory: 256Mi}}
  serviceMonitor: {enabled: (( 'prometheus' in addons ))}
  envFrom:
    - {$when: options.password, secretRef: {name: fluent-bit-store}}
  podAnnotations:
    slipway.dev/password: (( [cluster.id, options.password] | tojson | sha256 ))
  daemonSetVolumes:
    - {name: logs, hostPath: {path: /var/log}}
    - {name: machine-id, hostPath: {path: /etc/machine-id, type: File}}
    # How far it has read, so that a new pod neither repeats nor skips lines.
    - {name: positions, hostPath: {path: /var/lib/fluent-bit, type: DirectoryOrCreate}}
  daemonSetVolumeMounts:
    - {name: logs, mountPath: /var/log, readOnly: true}
    - {name: machine-id, mountPath: /etc/machine-id, readOnly: true}
    - {name: positions, mountPath: /var/lib/fluent-bit}
  config:
    # Its own log is left out: each failure to send would make more to send.
    inputs: |
      [INPUT]
          name tail
          tag kube.*
          path /var/log/containers/*.log
          exclude_path /var/log/containers/*_(( namespace ))_fluent-bit-*.log
          multiline.parser cri
          db /var/lib/fluent-bit/pods.db
          mem_buf_limit 32MB
          skip_long_lines on

      [INPUT]
          name systemd
          tag node.*
          path /var/log/journal
          systemd_filter _SYSTEMD_UNIT=kubelet.service
          systemd_filter _SYSTEMD_UNIT=containerd.service
          db /var/lib/fluent-bit/journal.db
          read_from_tail on
          mem_buf_limit 8MB
    outputs: |
      [OUTPUT]
          name (( 'es' if options.store == 'elasticsearch' else options.store ))
          match *
          host (( options.host ))
          port (( options.port ))
          tls (( 'on' if options.tls else 'off' ))
          retry_limit 20
      (%- if options.tls %)
          tls.verify_hostname on
      (%- endif %)
      (%- if options.user %)
          http_user (( options.user ))
          http_passwd ${STORE_PASSWORD}
      (%- endif %)
      (%- if options.store == 'loki' %)
          labels cluster=(( cluster.name )), namespace=$kubernetes['namespace_name'], container=$kubernetes['container_name']
      (%- else %)
          logstash_format on
          logstash_prefix kubernetes-(( cluster.name ))
          generate_id on
          replace_dots on
          suppress_type_name on
      (%- endif %)
