mod kubeconfig;
mod nodes;
mod serving;
