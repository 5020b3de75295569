title: Grafana Alloy
purpose: Sends every pod's log to Loki, labelled with its cluster, node, namespace, pod and container. It succeeds Promtail.
home: https://grafana.com/docs/alloy/latest/
category: logging
version: 1.11.1
after: [prometheus]
options:
  - key: url
    label: Loki's push address
    type: text
    required: true
    pattern: 'https?://[A-Za-z0-9.-]+(:[0-9]{1,5})?/[A-Za-z0-9._~/-]+'
    example: https://loki.example.com/loki/api/v1/push
  - {key: tenant, label: Tenant, type: text, pattern: '[A-Za-z0-9._-]+', help: For a Loki that has several.}
  - {key: user, label: User, type: text, pattern: '[A-Za-z0-9._@+-]+'}
  - {key: password, label: Password, type: secret}
checks:
  - unless: (not options.user) == (not options.password)
    cause: Only one of `user` and `password` is set.
    remedy: Set both, or neither.
  - unless: options.url is startingwith('https:') or not options.password
    warn: true
    cause: The password would be sent unencrypted.
    remedy: Give an `https://` address.
objects:
  - $when: options.password
    apiVersion: v1
    kind: Secret
    metadata: {name: alloy-loki}
    stringData: {LOKI_PASSWORD: (( options.password ))}
chart: {repository: "https://grafana.github.io/helm-charts", name: alloy}
values:
  crds: {create: false}
  # Without it, the chart restarts the pods when the configuration changes, so a bad one is noticed.
  configReloader: {enabled: false}
  serviceMonitor: {enabled: (( 'prometheus' in addons ))}
  # The chart's own rules include every Secret. It needs one in each list.
  rbac:
    rules: [{apiGroups: [""], resources: [pods], verbs: [get, list, watch]}]
    clusterRules: [{apiGroups: [""], resources: [nodes], verbs: [get, list, watch]}]
  controller:
    tolerations: [{operator: Exists}]
    priorityClassName: system-node-critical
    podAnnotations:
      slipway.dev/password: (( [cluster.id, options.password] | tojson | sha256 ))
    volumes:
      # How far it has read, so that a new pod neither repeats nor skips lines.
      extra: [{name: positions, hostPath: {path: /var/lib/alloy, type: DirectoryOrCreate}}]
  alloy:
    enableReporting: false
    storagePath: /positions
    mounts: {varlog: true, extra: [{name: positions, mountPath: /positions}]}
    resources: {requests: {cpu: 20m, memory: 128Mi}, limits: {memory: 512Mi}}
    envFrom:
      - {$when: options.password, secretRef: {name: alloy-loki}}
    configMap:
      content: |
        discovery.kubernetes "here" {
          role = "pod"
          selectors {
            role  = "pod"
            field = "spec.nodeName=" + sys.env("K8S_NODE_NAME")
          }
        }

        discovery.relabel "logs" {
          targets = discovery.kubernetes.here.targets
        (%- for label, source in [['namespace', 'namespace'], ['pod', 'pod_name'], ['container', 'pod_container_name']] %)
          rule {
            source_labels = ["__meta_kubernetes_(( source ))"]
            target_label  = "(( label ))"
          }
        (%- endfor %)
          // By name, since a static pod's folder does not bear the uid that the API gives it.
          rule {
            source_labels = ["namespace", "pod", "container"]
            regex         = "(.+);(.+);(.+)"
            replacement   = "/var/log/pods/${1}_${2}_*/${3}/*.log"
            target_label  = "__path__"
          }
          // A container is found once for each of its ports. What is left is the same for all.
          rule {
            action = "labelkeep"
            regex  = "namespace|pod|container|__path__"
          }
        }

        loki.source.file "logs" {
          targets    = discovery.relabel.logs.output
          forward_to = [loki.process.logs.receiver]
          file_match {
            enabled = true
          }
        }

        loki.process "logs" {
          forward_to = [loki.write.loki.receiver]
          stage.cri { }
          stage.label_drop {
            values = ["filename"]
          }
        }

        loki.write "loki" {
          external_labels = {
            cluster = (( cluster.name | tojson )),
            node    = sys.env("K8S_NODE_NAME"),
          }
          endpoint {
            url = (( options.url | tojson ))
        (%- if options.tenant %)
            tenant_id = (( options.tenant | tojson ))
        (%- endif %)
        (%- if options.user %)
            basic_auth {
              username = (( options.user | tojson ))
              password = sys.env("LOKI_PASSWORD")
            }
        (%- endif %)
          }
        }
