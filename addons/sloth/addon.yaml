title: Sloth
purpose: Turns service level objectives into Prometheus's recording rules and burn-rate alerts. Installations with an SLO need it.
home: https://sloth.dev
category: monitoring
version: 0.16.0
kubernetes: {from: "1.19"}
needs: [prometheus]
provides: [sloth.slok.dev/v1]

options:
  - key: period
    label: Error budgets last
    type: choice
    choices: [30d, 28d]
    default: 30d
    help: Prometheus must keep its data for that long, or the remaining budget is reckoned from less.
  - key: plugins
    label: Common SLI plugins
    type: boolean
    default: false
    help: Runs the code in github.com/slok/sloth-common-sli-plugins, and follows its main branch as it changes.

chart: {repository: "https://slok.github.io/sloth", name: sloth}
values:
  sloth:
    defaultSloPeriod: (( options.period ))
  commonPlugins:
    enabled: (( options.plugins ))
  securityContext:
    pod:
      runAsNonRoot: true
      runAsUser: 65532
      fsGroup: 65532
      seccompProfile: {type: RuntimeDefault}
    container:
      allowPrivilegeEscalation: false
      capabilities: {drop: [ALL]}
