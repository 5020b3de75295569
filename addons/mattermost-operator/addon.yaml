title: Mattermost Operator
purpose: Runs Mattermost servers. With it, the cluster can host installations.
home: https://github.com/mattermost/mattermost-operator
category: application
version: 1.0.5
kubernetes: {from: "1.22"}
provides: [installation.mattermost.com/v1beta1]

options:
  - key: replicas
    label: Replicas
    type: integer
    default: 1
    min: 1
    max: 3
    help: One works and the others stand by. Installations keep serving while none runs.
  - key: maxUpdating
    label: Installations that change at once
    type: integer
    default: 20
    min: 1
    max: 1000
    help: Others wait their turn, so that a change to all of them does not swamp the nodes or the database.

chart: {repository: "https://helm.mattermost.com", name: mattermost-operator}
values:
  mattermostOperator:
    replicas: (( options.replicas ))
    # The chart's own v1.25.4 lacks the later checks of its input. This one needs no other permissions.
    # The chart's resource definition lacks only its `spec.database.readinessCheck`, which installations do not use.
    image: {tag: v1.25.9}
    env:
      maxReconcilingInstallations: (( options.maxUpdating ))
  # The chart's templates read these two, though its values do not list them.
  podSecurityContext:
    runAsNonRoot: true
    runAsUser: 65532
    seccompProfile: {type: RuntimeDefault}
  securityContext:
    allowPrivilegeEscalation: false
    capabilities: {drop: [ALL]}
