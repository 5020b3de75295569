title: Weave Net
purpose: A pod network that is no longer maintained.
home: https://github.com/weaveworks/weave
category: network
retired:
  why: Weave Net is discontinued. Calico enforces network policies as it did; Kilo encrypts traffic between sites.
  successor: calico
