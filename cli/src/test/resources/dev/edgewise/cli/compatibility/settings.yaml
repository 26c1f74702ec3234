# Laid over the released defaults.yaml: the released keys that it lacks, and values that show at a node.
# Other tests have join, advertise, invitation and runAs. ORIGIN stands for a server of the test's.
dataDir: data
pluginDir: data/plugins
httpPort: 0
clusterPort: 0
linkPort: 0
site: north
slots: 3
gpus: [0, 1]
speed: 0.5
memory: 2GiB
labels: {camera: front}
commands: false
policy: least-loaded
hostNames: [localhost]
cache:
  size: 64MiB
  memory: 1MiB
  policy: camul
  origins: ['ORIGIN/']
  costs: {relay: 1, bypass: 5, fetch: 20}
uplink: {owner: macro, permits: 3, lease: 2s}

cells: cells.yaml
cloud:
  exchangeRate: 2h
  budget: 10
  budgets: {lab: 50}
  tiers:
  - name: regional
    cap: 4
    delay: 5ms
    lease: 5m
    joinWithin: 1m
    up: ['false']
    down: ['true']
    machines:
    - {name: large, price: 0.80, startup: 5s, slots: 8, speed: 1.5, memory: 32GiB, labels: {disk: ssd}}
  - name: central
    cap: 50
    nomad: {url: 'ORIGIN', driver: docker, namespace: batch, config: {image: busybox}}
    machines: [{name: task, price: 0.05, startup: 2s, cpu: 2000}]
consolidation:
  hosts:
  - {name: rack, cpus: 16, memory: 64GiB, idleWatts: 120, peakWatts: 300, sleepWatts: 8, alwaysOn: true}
  slot: 1m
  warmUp: 6
  maxMoves: 5
  shortagePenalty: 2000
  moveCost: 10
  migrate: ['true', '{vm}', '{from}', '{to}']
  sleep: ['true', '{host}']
  wake: ['true', '{host}']
  locate: ['true', '{vm}', '{host}']
  timeout: 1m
