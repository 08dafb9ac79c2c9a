# Each queue is guaranteed half of the cluster, and takes that back from the other.
preemption: true
queues:
  prod: { weight: 1 }
  research: { weight: 1 }
