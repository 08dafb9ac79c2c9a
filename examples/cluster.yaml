# A company's shared cluster: 160 CPU machines and 40 GPU machines.
#   fairlot allocate examples/cluster.yaml

agents:
  - id: cpu
    count: 150
    resources: "cpus:32;mem:128GiB;ports:[31000-31099]"
    attributes: { pool: general }
  # Bought for the databases, so no other role is offered them.
  - id: db
    count: 10
    resources: "cpus(prod/db):32;mem(prod/db):512GiB"
    attributes: { pool: db }
  - id: a100
    count: 24
    resources: "cpus:96;mem:1TiB;gpus:8"
    attributes: { model: A100 }
  - id: t4
    count: 16
    resources: "cpus:32;mem:256GiB;gpus:4"
    attributes: { model: T4 }

roles:
  prod: { weight: 3 }
  prod/web: { guarantees: "cpus:1200;mem:2400GiB" }
  prod/inference: { guarantees: "gpus:48" }
  research: { weight: 2, limits: "gpus:176" }
  research/llm: { weight: 3, guarantees: "gpus:128" }
  research/vision: {}
  # Its two sub-roles split that 2 to 1, whatever the size of their tasks.
  batch: { limits: "cpus:3000" }
  batch/ci: { weight: 2 }

frameworks:
  - { id: storefront, roles: [prod/web], task: "cpus:2;mem:4GiB;ports:1", tasks: 600 }
  - id: postgres
    roles: [prod/db]
    task: "cpus:16;mem:256GiB"
    tasks: 20
    constraints: [{ attribute: pool, equals: db }]
  - id: ranker
    roles: [prod/inference]
    task: "cpus:4;mem:16GiB;gpus:1"
    tasks: 48
    constraints: [{ attribute: model, equals: T4 }]
  - id: pretrain
    roles: [research/llm]
    task: "cpus:64;mem:768GiB;gpus:8"
    tasks: 18
    constraints: [{ attribute: model, equals: A100 }]
  - { id: detector, roles: [research/vision], task: "cpus:8;mem:32GiB;gpus:1", tasks: 100 }
  - { id: builds, roles: [batch/ci], task: "cpus:1;mem:4GiB", tasks: 5000 }
  - { id: spark, roles: [batch/etl], task: "cpus:8;mem:32GiB", tasks: 1000 }
