# The example of "Dominant Resource Fairness" (Ghodsi et al., NSDI 2011).
# A launches 3 tasks and B launches 2, which gives each two thirds of the resource that it needs most.
#   fairlot allocate examples/drf-paper.yaml

agents:
  - { id: machine, resources: "cpus:9;mem:18GiB" }

frameworks:
  - { id: A, roles: [a], task: "cpus:1;mem:4GiB", tasks: 10 }
  - { id: B, roles: [b], task: "cpus:3;mem:1GiB", tasks: 10 }
