title: Cloudprober
purpose: Probes web addresses and ports from inside the cluster, and gives Prometheus how often and how fast they answer.
home: https://cloudprober.org
category: monitoring
version: 1.14.20
after: [prometheus]
options:
  - key: urls
    label: Web addresses
    type: list
    default: []
    pattern: 'https?://[A-Za-z0-9][A-Za-z0-9.-]*(:[0-9]{1,5})?(/[A-Za-z0-9._~/?&=%+:-]*)?'
    example: https://chat.example.com/api/v4/system/ping
    help: A probe succeeds with a status from 200 to 399.
  - key: ports
    label: TCP ports
    type: list
    default: []
    pattern: '[A-Za-z0-9][A-Za-z0-9.-]*:[1-9][0-9]{0,4}'
    example: db.example.com:5432
  - {key: interval, label: Seconds between probes, type: integer, default: 15, min: 1, max: 3600}
  - {key: timeout, label: Seconds to wait for an answer, type: integer, default: 5, min: 1, max: 300}
checks:
  - unless: options.timeout <= options.interval
    cause: A probe could last longer than the time between probes.
    remedy: Lower `timeout`, or raise `interval`.
chart: {repository: "https://helm.cloudprober.org", name: cloudprober}
values:
  # The chart's role can read every Secret, and fixed targets need none.
  rbac: {create: false}
  serviceMonitor: {enabled: (( 'prometheus' in addons ))}
  podSecurityContext: {runAsNonRoot: true, runAsUser: 65532, runAsGroup: 65532, seccompProfile: {type: RuntimeDefault}}
  securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}
  resources: {requests: {cpu: 20m, memory: 64Mi}}
  config: |
    surfacer { type: PROMETHEUS }
    (%- for url in options.urls | unique(case_sensitive=true) %)
    probe {
      name: (( url | tojson ))
      type: HTTP
      interval: "(( options.interval ))s"
      timeout: "(( options.timeout ))s"
      targets { endpoint { name: (( (url | split('/'))[2] | split(':') | first | tojson )) url: (( url | tojson )) } }
      validator { name: "status" http_validator { success_status_codes: "200-399" } }
    }
    (%- endfor %)
    (%- for address in options.ports | unique(case_sensitive=true) %)
    probe {
      name: (( address | tojson ))
      type: TCP
      interval: "(( options.interval ))s"
      timeout: "(( options.timeout ))s"
      targets { endpoint { name: (( address | split(':') | first | tojson )) port: (( address | split(':') | last )) } }
    }
    (%- endfor %)
