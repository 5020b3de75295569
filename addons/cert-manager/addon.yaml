title: cert-manager
purpose: Issues and renews TLS certificates, from Let's Encrypt or any other authority.
home: https://cert-manager.io
category: security
version: v1.21.1
kubernetes: {from: "1.33", to: "1.36"}
after: [prometheus]
provides: [cert-manager.io/v1, acme.cert-manager.io/v1]

options:
  - key: acmeEmail
    label: ACME account's email
    type: text
    pattern: '[^@\s]+@[^@\s]+\.[^@\s]+'
    example: ops@example.com
    help: >-
      Registers an account, which accepts the authority's terms, and makes the ClusterIssuer `acme`. An Ingress asks it for a
      certificate with the annotation `cert-manager.io/cluster-issuer: acme`. Without it, you make your own issuers.
  - key: acmeServer
    label: ACME directory
    type: text
    pattern: 'https://\S+'
    default: https://acme-v02.api.letsencrypt.org/directory
    help: For trials, https://acme-staging-v02.api.letsencrypt.org/directory has higher limits. Browsers do not trust it.
  - key: ingressClass
    label: Ingress class for challenges
    type: text
    pattern: '[a-z0-9]([a-z0-9.-]*[a-z0-9])?'
    default: traefik
    help: The authority must reach this ingress controller on port 80, under each certificate's names.
  - key: webhookReplicas
    label: Webhook replicas
    type: integer
    default: 2
    min: 1
    max: 5
    help: While none runs, no certificate or issuer can be made or changed.

checks:
  - unless: not options.acmeEmail or options.ingressClass not in ['traefik', 'traefik-internal'] or options.ingressClass in addons
    warn: true
    cause: The ACME issuer answers challenges through an ingress controller that the profile does not list.
    remedy: Add the add-on `traefik`, or set `ingressClass` to the class of the controller that the cluster has.

chart: {repository: "https://charts.jetstack.io", name: cert-manager}
values:
  # Deleting the definitions would delete every Certificate and issuer.
  crds: {enabled: true, keep: true}
  resources:
    requests: {cpu: 10m, memory: 64Mi}
  cainjector:
    resources:
      requests: {cpu: 10m, memory: 64Mi}
  webhook:
    replicaCount: (( options.webhookReplicas ))
    resources:
      requests: {cpu: 10m, memory: 32Mi}
    topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {app.kubernetes.io/name: webhook, app.kubernetes.io/component: webhook}
  ingressShim:
    $when: options.acmeEmail
    defaultIssuerName: acme
    defaultIssuerKind: ClusterIssuer
    defaultIssuerGroup: cert-manager.io
  prometheus:
    servicemonitor:
      enabled: (( 'prometheus' in addons ))

afterwards:
  - $when: options.acmeEmail
    apiVersion: cert-manager.io/v1
    kind: ClusterIssuer
    metadata: {name: acme}
    spec:
      acme:
        email: (( options.acmeEmail ))
        server: (( options.acmeServer ))
        privateKeySecretRef: {name: acme-account}
        solvers:
          - http01:
              ingress:
                ingressClassName: (( options.ingressClass ))

ready:
  objects:
    - {$when: options.acmeEmail, apiVersion: cert-manager.io/v1, kind: ClusterIssuer, name: acme, condition: Ready}
