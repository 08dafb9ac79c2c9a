# Three teams share one machine:  fairlot run examples/jobs.yaml
queues:
  research: { weight: 2 } # half of the machine when all three want it
  prod: { weight: 1 }
  interns: { weight: 1, maximum: { cpus: 1 } } # never more, even when the rest is idle

# Stated, so that the example queues in the same way everywhere. Leave it out to use what the machine has.
agent:
  resources: "cpus:4;mem:1GiB;gpus:0"

jobs:
  - id: sweep
    queue: research
    user: ada
    count: 4
    resources: "cpus:1;mem:64MiB"
    env: { RATE: 0.10 }
    command: [sh, -c, 'echo "trial $FAIRLOT_RANK of $FAIRLOT_SIZE at rate $RATE"; sleep 0.2']

  - id: report
    queue: prod
    resources: "cpus:1;mem:64MiB"
    retries: 1
    command: [sh, -c, 'sleep 0.2; test "$FAIRLOT_ATTEMPT" = 2 && echo "sent at the second attempt"']

  - id: tutorial
    queue: interns
    count: 2
    resources: "cpus:1;mem:64MiB"
    timeoutSeconds: 60
    command: [sleep, 0.2]
