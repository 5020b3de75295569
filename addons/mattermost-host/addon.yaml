title: Mattermost host
purpose: Mattermost's operator, with ingress, certificates, objectives and volumes for its installations. You bring the PostgreSQL.
category: preset
needs:
  - mattermost-operator
  - traefik
  - cert-manager
  - prometheus
  - sloth
  # Uploads go to the default class, which an imported or kOps cluster has of its own.
  - {addon: local-path, when: "cluster.backend not in ['imported', 'kops']"}
