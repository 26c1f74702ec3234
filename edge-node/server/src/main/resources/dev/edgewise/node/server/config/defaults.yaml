# ConfigLoader adds the defaults that depend on the machine: slots, memory and the directories.
name: local
site: default
bind: 127.0.0.1
httpPort: 7700
bridgePort: 0
https: false
hostNames: []
clusterBind: 127.0.0.1
busPort: 0
join: []
linkBind: 127.0.0.1
outboundOnly: false
gpus: []
speed: 1
labels: {}
commands: true
isolation: basic
sandbox:
  network: true
  paths: []
images:
  engine: podman
  registries: []
  flags: []
policy: ondisc-plus
fairness: 0.05
caution: 1
emulatedLinkDelay: 0s
peers:
  near: 16
  sampled: 4
gangs:
  reserveAfter: 1m
  pauseAfter: 10s
colocation:
  enabled: false
  sampleEvery: 5s
cache:
  size: 2GiB
  memory: 16MiB
  policy: hedged
  origins: []
  credentials: []
limits:
  jobs: 200000
  jobBytes: 96MiB
  logSize: 64MiB
  logsTotal: 1GiB
  objects: 10GiB
  minFreeDisk: 64MiB
  requestsPerSecond: 100000
  processes: 2048
  workDir: 10GiB
tenants: {}
retention:
  age: 7d
  jobs: 200000
  bytes: 1GiB
copies: 2
timeouts:
  moveAfter: 30s
  giveUpAfter: 10m
  takeOverAfter: 10s
  killAfter: 5s
  shutdown: 10s
