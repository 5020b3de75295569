title: Prometheus
purpose: >-
  Collects metrics and raises alerts, with Prometheus, its operator, Alertmanager and Grafana.
  It picks up the monitors and rules of every namespace.
home: https://github.com/prometheus-community/helm-charts/tree/main/charts/kube-prometheus-stack
category: monitoring
version: 88.5.3
kubernetes: {from: "1.25"}
provides: [monitoring.coreos.com/v1, monitoring.coreos.com/v1alpha1]
options:
  - {key: retentionDays, label: Days to keep metrics, type: integer, default: 15, min: 1, max: 3650}
  - key: disk
    label: Disk, in GiB
    type: integer
    min: 2
    max: 65536
    help: It needs a storage class. Without a disk, the metrics go when their pod does.
  - {key: storageClass, label: Storage class, type: text, pattern: '[a-z0-9]([a-z0-9.-]*[a-z0-9])?', help: "Omitted: the cluster's default."}
  - {key: replicas, label: Replicas, type: integer, default: 1, min: 1, max: 3, help: Of both Prometheus and Alertmanager.}
  - {key: grafana, label: Grafana, type: boolean, default: true}
  - {key: grafanaPassword, label: Password of Grafana's admin, type: secret, generate: true}
  - key: alertWebhook
    label: Webhook for alerts
    type: secret
    help: The address of an incoming webhook of Mattermost or Slack. Without it, alerts are only shown.
checks:
  - unless: options.disk or not options.storageClass
    cause: A storage class is named, but there is no disk to make with it.
    remedy: Set `disk`, or leave out `storageClass`.
chart: {repository: "https://prometheus-community.github.io/helm-charts", name: kube-prometheus-stack}
values:
  fullnameOverride: prometheus
  # kubeadm serves these metrics on loopback alone, and a managed cluster hides most, so their alerts would always fire.
  kubeControllerManager: {enabled: false}
  kubeEtcd: {enabled: false}
  kubeProxy: {enabled: false}
  kubeScheduler: {enabled: false}
  prometheusOperator: {resources: {requests: {cpu: 20m, memory: 64Mi}}}
  prometheus:
    prometheusSpec:
      replicas: (( options.replicas ))
      retention: (( options.retentionDays ))d
      # The rest is room to compact in.
      retentionSize: (( (options.disk * 800) ~ 'MiB' if options.disk else none ))
      externalLabels: {cluster: (( cluster.name ))}
      podMonitorSelectorNilUsesHelmValues: false
      probeSelectorNilUsesHelmValues: false
      ruleSelectorNilUsesHelmValues: false
      scrapeConfigSelectorNilUsesHelmValues: false
      serviceMonitorSelectorNilUsesHelmValues: false
      resources: {requests: {cpu: 200m, memory: 768Mi}}
      storageSpec:
        $when: options.disk
        volumeClaimTemplate:
          spec:
            accessModes: [ReadWriteOnce]
            storageClassName: (( options.storageClass ))
            resources: {requests: {storage: (( options.disk ))Gi}}
      remoteWrite:
        - $when: "'thanos' in addons"
          url: http://thanos-receive.thanos.svc:10908/api/v1/receive
  alertmanager:
    alertmanagerSpec: {replicas: (( options.replicas ))}
    config:
      $when: options.alertWebhook
      route:
        receiver: chat
        # These two are the stack's own signals, and no fault.
        routes: [{receiver: "null", matchers: ['alertname =~ "Watchdog|InfoInhibitor"']}]
      receivers:
        - name: "null"
        - name: chat
          slack_configs:
            - api_url: (( options.alertWebhook ))
              send_resolved: true
              text: "{{ range .Alerts }}{{ or .Annotations.description .Annotations.summary }}\n{{ end }}"
  grafana:
    enabled: (( options.grafana ))
    adminPassword: (( options.grafanaPassword ))
    resources: {requests: {cpu: 50m, memory: 256Mi}}
    additionalDataSources:
      - $when: "'thanos' in addons"
        name: Thanos
        uid: thanos
        type: prometheus
        access: proxy
        url: http://thanos-query.thanos.svc:9090
ready:
  seconds: 900
  objects:
    - {apiVersion: monitoring.coreos.com/v1, kind: Prometheus, name: prometheus-prometheus, namespace: (( namespace )), condition: Available}
    - {apiVersion: monitoring.coreos.com/v1, kind: Alertmanager, name: prometheus-alertmanager, namespace: (( namespace )), condition: Available}
