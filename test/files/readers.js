// Each kind of file, with the reader that its command uses and a small sample that has most of its features.
import { readTrace } from "fairlot/simulate";
import { readCluster } from "../../dist/cli/allocate/cluster.js";
import { readJobsFile } from "../../dist/cli/run/jobs-file.js";
import { readAgentSpecs } from "../../dist/files/agent-specs.js";
import { readSchedulerSettings } from "../../dist/files/scheduler-settings.js";
import { readServiceConfig } from "../../dist/runtime/config/service-config.js";

const ignore = () => undefined;
const settings = (file) => readSchedulerSettings(file, ignore);
const cluster = (file) => readCluster(file, []);

async function trace(file) {
  const jobs = [];
  for await (const job of readTrace(file)) jobs.push(job);
  return jobs;
}

async function service(file) {
  const { options, readSettings } = await readServiceConfig(file);
  return { options, settings: await readSettings(ignore) };
}

const property = (name, value) =>
  `  <property><name>yarn.scheduler.capacity.${name}</name><value>${value}</value></property>`;

export const KINDS = {
  "cluster.yaml": {
    read: cluster,
    sample: `options: { seed: 7, agentOrder: joined, fairnessExcludes: [gpus] }
agents:
  - &big { id: a, count: 2, resources: "cpus:64;mem:256GiB;ports:[1-9]", attributes: { rack: zürich } }
  - { <<: *big, id: b, resources: { cpus: 0.5, "mem(eng)": 16 } }
roles:
  eng/ml: { weight: 2.5, guarantees: "cpus:1", limits: { cpus: 4 } }
frameworks:
  - id: train # A note.
    roles: [eng/ml]
    task: cpus:1
    tasks: 5
    constraints: [{ attribute: rack, matches: "z.*" }]
`,
  },
  "cluster.json": {
    read: cluster,
    sample: `{
  "agents": [{ "id": "é", "resources": [{ "name": "cpus", "type": "SCALAR", "scalar": { "value": 4 } }] }],
  "frameworks": [{ "id": "f", "roles": "r", "task": { "cpus": 1 }, "tasks": 1, "constraints": { "r": [] } }]
}
`,
  },
  "jobs.yaml": {
    read: readJobsFile,
    sample: `queues: { équipe: { weight: 2, maximum: { cpus: 1 } } }
agent: { resources: "cpus:4", graceSeconds: 3, gpuDevices: [0], attributes: { rack: 1 } }
jobs:
  - id: sweep
    count: 4
    gang: true
    timeoutSeconds: 60
    resources: "cpus:1;mem:64MiB"
    env: { RATE: 0.10 }
    constraints: [[{ attribute: rack, equals: 1 }]]
    command:
      - sh
      - |
        echo hi
  - { command: [true], gpuShare: 0.5, priority: 1, cwd: ., retries: 2 }
`,
  },
  "queues.yaml": {
    read: settings,
    sample: `preemption: { graceSeconds: 5 }
placement: best-fit
minimumAllocation: "cpus:1"
sharedPartitions: [gpu]
queues:
  prod: { capacity: 62.5, accessiblePartitions: "*", queues: { a: , b: { weight: 2 } } }
  équipe:
    capacity: 37.5
    maximum: { cpus: 80%, mem: 4GiB }
`,
  },
  "service.yaml": {
    read: service,
    sample: `workDir: /var/lib/fairlot
maxOpenJobs: 200
agent: { id: nodé, isolation: none, inheritEnv: false, perfEvents: [cycles] }
etcd:
  urls: ["https://etcd-1:2379", "https://etcd-2:2379"]
  user: fairlot
  passwordFile: password
  leaseSeconds: 10
backfill: true
queues: { prod: { weight: 1.5 } }
`,
  },
  "capacity-scheduler.xml": {
    read: settings,
    sample: `<?xml version="1.0" encoding="UTF-8"?>
<configuration xmlns:xi="http://www.w3.org/2001/XInclude">
${property("root.queues", "a,é")}
${property("root.a.capacity", "${share}")}
${property("root.é.capacity", "37.5")}
${property("root.a.queues", "<![CDATA[x]]>")}
${property("root.a.x.capacity", "2w")}
${property("root.a.maximum-capacity", "[memory=4Gi,vcores=50%]")}
${property("root.é.accessible-node-labels.gpu.capacity", "100")}
${property("root.a.x.user-settings.ann.weight", "0.5")}
${property("root.é.ordering-policy", "fair")}
  <property name="share" value="62.5" final="true"/>
  <xi:include href="absent.xml"><xi:fallback/></xi:include>
</configuration>
`,
  },
  "machines.csv": {
    read: (file) => readAgentSpecs([file]),
    sample: `id,count,cpus,mem (GiB),gpus,ports,attr:tier,fpga
nœud,2,500m,256,0,"[80-90,100-101]",gold,1
b,,31.5,"1,024.5",8,1-9,,2
`,
  },
  "trace.csv": {
    read: trace,
    sample: `id;submit;duration;estimate;queue;count;gang;cpus;mem;resources;priority
é;2025-01-31T14:05:00+01:00;1-02:00:00;7200;prod;2;true;2,5;16GiB;;1
b;2025-01-31 14:00;60;;;;;;;"cpus:1;gpus:1";
`,
  },
  "trace.jsonl": {
    read: trace,
    sample: `{"id":"é","submitSeconds":9,"durationSeconds":60,"resources":"cpus:8;gpus:1","count":4,"gang":true}
{"submitSeconds":1.5,"durationSeconds":6,"queue":"q","asks":[{"resources":{"cpus":0.5},"prefer":{"racks":{"r":1}}}]}
`,
  },
  "trace.swf": {
    read: trace,
    sample: `; Computer: Zürich
; MaxProcs: 128
1 0 5 1000 4 -1 -1 4 2000 -1 1 3 1 -1 1 -1 -1 -1
2 15 5 10.5 8 -1 -1 -1 -1 -1 1 4 1 -1 2 -1 -1 -1
`,
  },
  "sacct.txt": {
    read: trace,
    sample: `JobID|JobName|User|Submit|Start|End|Elapsed|Timelimit|ReqMem|AllocTRES
1|a|b|zoë|2025-01-31T14:05:00|2025-01-31T14:06:00|2025-01-31T15:06:00|01:00:00|1-00:00:00|4Gc|cpu=8,node=2,gres/gpu:t4=1
2_1|c|bob|2025-02-01T09:00:00|2025-02-01T09:00:10|2025-02-01T09:10:10|10:00|UNLIMITED||cpu=64,mem=1.5T
`,
  },
  "pods.csv": {
    read: trace,
    sample: `name,cpu_milli,memory_mib,num_gpu,gpu_milli,gpu_spec,creation_time,deletion_time,scheduled_time
é,12000,16384,2,1000,,0,125,0
b,6000,12288,1,460,V100|T4,42,129,
`,
  },
};
