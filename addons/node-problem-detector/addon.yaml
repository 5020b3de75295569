title: Node problem detector
purpose: >-
  Reads each node's kernel log, and reports hung tasks, failing hardware and file systems that have gone read-only
  as the node's conditions and events.
home: https://github.com/kubernetes/node-problem-detector
category: monitoring
version: 1.36.0
after: [prometheus]
# Its makers publish no chart, and their sample manifest names an old image.
objects:
  - {apiVersion: v1, kind: ServiceAccount, metadata: {name: node-problem-detector}}
  - apiVersion: rbac.authorization.k8s.io/v1
    kind: ClusterRoleBinding
    metadata: {name: "slipway:node-problem-detector"}
    # Every API server has this role.
    roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: "system:node-problem-detector"}
    subjects: [{kind: ServiceAccount, name: node-problem-detector, namespace: (( namespace ))}]
  - apiVersion: apps/v1
    kind: DaemonSet
    metadata: {name: node-problem-detector}
    spec:
      selector: {matchLabels: {app.kubernetes.io/name: node-problem-detector}}
      updateStrategy: {rollingUpdate: {maxUnavailable: 25%}}
      template:
        metadata:
          labels: {app.kubernetes.io/name: node-problem-detector}
        spec:
          serviceAccountName: node-problem-detector
          priorityClassName: system-node-critical
          nodeSelector: {kubernetes.io/os: linux}
          tolerations: [{operator: Exists}]
          containers:
            - name: detector
              image: registry.k8s.io/node-problem-detector/node-problem-detector:v1.36.0
              # The rules are those in the image.
              command:
                - /node-problem-detector
                - --config.system-log-monitor=/config/kernel-monitor.json,/config/readonly-monitor.json
                - --prometheus-address=0.0.0.0
              env: [{name: NODE_NAME, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]
              ports: [{name: metrics, containerPort: 20257}]
              readinessProbe: {httpGet: {path: /metrics, port: metrics}}
              resources: {requests: {cpu: 10m, memory: 48Mi}, limits: {memory: 160Mi}}
              # Nothing less may open the host's /dev/kmsg.
              securityContext: {privileged: true, readOnlyRootFilesystem: true}
              volumeMounts: [{name: kernel-log, mountPath: /dev/kmsg, readOnly: true}]
          volumes: [{name: kernel-log, hostPath: {path: /dev/kmsg}}]
  - $when: "'prometheus' in addons"
    apiVersion: monitoring.coreos.com/v1
    kind: PodMonitor
    metadata: {name: node-problem-detector}
    spec:
      selector: {matchLabels: {app.kubernetes.io/name: node-problem-detector}}
      podMetricsEndpoints:
        - port: metrics
          relabelings: [{action: replace, sourceLabels: [__meta_kubernetes_pod_node_name], targetLabel: node}]
