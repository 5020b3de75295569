title: Bifrost
purpose: >-
  Mattermost's S3 proxy, at `http://bifrost.bifrost:80`. It signs requests for one shared bucket, so that installations need not hold
  its keys. It checks no keys itself: each Mattermost pod can reach the whole bucket.
home: https://github.com/mattermost/bifrost
category: storage
version: v1.2.0
after: [prometheus]

options:
  - {key: bucket, label: Bucket, type: text, pattern: '[a-z0-9][a-z0-9-]{1,61}[a-z0-9]', required: true, example: mattermost-files}
  - {key: region, label: Region, type: text, pattern: '[a-z0-9-]+', required: true, example: eu-west-1}
  - key: endpoint
    label: S3 host
    type: text
    pattern: '[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?(:[0-9]+)?'
    example: fra1.digitaloceanspaces.com
    help: "It must serve the bucket over HTTPS as BUCKET.HOST. Omitted: Amazon S3 in that region."
  - {key: accessKey, label: Access key, type: text, pattern: '\S+', required: true, example: AKIAIOSFODNN7EXAMPLE}
  - {key: secretKey, label: Secret key, type: secret, required: true}
  - {key: replicas, label: Replicas, type: integer, default: 2, min: 1, max: 20}

checks:
  - unless: cluster.network in [none, 'calico', 'canal', 'cilium']
    warn: true
    cause: A network policy admits only Mattermost's pods to the bucket, but this pod network does not enforce policies.
    remedy: Run only pods that may read and change the bucket, or use a cluster with Calico, Canal or Cilium.

# It has no chart.
objects:
  - apiVersion: v1
    kind: Secret
    metadata: {name: bifrost}
    stringData:
      config.json: |
        {
          "ServiceSettings": {
            "Host": ":8087", "ServiceHost": ":8099", "MaxConnsPerHost": 500,
            "ResponseHeaderTimeoutSecs": 30, "ReadTimeoutSecs": 900, "WriteTimeoutSecs": 900, "IdleTimeoutSecs": 60
          },
          "S3Settings": {
            "Bucket": (( options.bucket | tojson )),
            "Region": (( options.region | tojson )),
            "Endpoint": (( (options.endpoint or 's3.' ~ options.region ~ '.amazonaws.com') | tojson )),
            "Scheme": "https",
            "AccessKeyID": (( options.accessKey | tojson )),
            "SecretAccessKey": (( options.secretKey | tojson ))
          },
          "LogSettings": {"EnableConsole": true, "ConsoleLevel": "INFO", "ConsoleJson": true}
        }

  - apiVersion: apps/v1
    kind: Deployment
    metadata: {name: bifrost}
    spec:
      replicas: (( options.replicas ))
      selector:
        matchLabels: {app.kubernetes.io/name: bifrost}
      template:
        metadata:
          labels: {app.kubernetes.io/name: bifrost}
          annotations:
            # It reads its configuration only as it starts.
            slipway.dev/secrets: (( [options.bucket, options.region, options.endpoint, options.accessKey, options.secretKey] | tojson | sha256 ))
        spec:
          automountServiceAccountToken: false
          enableServiceLinks: false
          # It gives requests 30 seconds to end, after the pause below.
          terminationGracePeriodSeconds: 40
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            seccompProfile: {type: RuntimeDefault}
          topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: kubernetes.io/hostname
              whenUnsatisfiable: ScheduleAnyway
              labelSelector:
                matchLabels: {app.kubernetes.io/name: bifrost}
          containers:
            - name: bifrost
              image: docker.io/mattermost/bifrost:v1.2.0
              args: [-config, /etc/bifrost/config.json]
              ports:
                - {name: s3, containerPort: 8087}
                - {name: metrics, containerPort: 8099}
              readinessProbe:
                httpGet: {path: /health, port: metrics}
              livenessProbe:
                httpGet: {path: /health, port: metrics}
              lifecycle:
                # Until every node has stopped sending it requests.
                $when: cluster.minor >= 30
                preStop:
                  sleep: {seconds: 5}
              resources:
                requests: {cpu: 50m, memory: 64Mi}
              securityContext:
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts:
                - {name: config, mountPath: /etc/bifrost, readOnly: true}
          volumes:
            - name: config
              secret: {secretName: bifrost}

  - apiVersion: v1
    kind: Service
    metadata: {name: bifrost}
    spec:
      selector: {app.kubernetes.io/name: bifrost}
      ports:
        - {name: s3, port: 80, targetPort: s3}

  - apiVersion: networking.k8s.io/v1
    kind: NetworkPolicy
    metadata: {name: bifrost}
    spec:
      podSelector:
        matchLabels: {app.kubernetes.io/name: bifrost}
      policyTypes: [Ingress]
      ingress:
        - ports: [{protocol: TCP, port: s3}]
          from:
            - namespaceSelector: {}
              podSelector:
                matchExpressions:
                  - {key: app, operator: In, values: [mattermost, mattermost-jobserver, mattermost-update-check]}
        - ports: [{protocol: TCP, port: metrics}]

  - $when: "'prometheus' in addons"
    apiVersion: monitoring.coreos.com/v1
    kind: PodMonitor
    metadata: {name: bifrost}
    spec:
      selector:
        matchLabels: {app.kubernetes.io/name: bifrost}
      podMetricsEndpoints: [{port: metrics}]
