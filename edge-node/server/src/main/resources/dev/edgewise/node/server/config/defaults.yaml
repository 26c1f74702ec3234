# Each key's comment is its entry in the reference. A key that is commented out has no fixed default.

## The node

# The node's name, which must be unique and stays with its data directory.
name: local
# The name of its site.
site: default
# Where it keeps its journal, logs, keys, cache, objects and working directories. SQLite's library is
# unpacked here, so on a `noexec` disk add `-Dorg.sqlite.tmpdir=DIR` to `EDGEWISE_JAVA_OPTS`.
#dataDir: nodes/NAME in EDGEWISE_HOME, which is ~/.edgewise unless it is set
# The directory of jars with handlers. See docs/guides/java.md#handlers.
#pluginDir: plugins in dataDir
# How many nodes hold its own jobs. With 1 it has no standby. See docs/guides/copies.md.
copies: 2

## What it offers to jobs

# How many cores it gives to jobs, or 0 for none. It has at least one slot for each GPU.
#slots: one for each core
# The indices of its GPUs, or `auto` for those that `nvidia-smi` lists. See docs/guides/gangs.md#gpus.
gpus: []
# How much memory its jobs may declare in all.
#memory: three quarters of the machine's
# Its speed, relative to the machine that estimates are written for.
speed: 1
# The labels that jobs can require of it.
labels: {}
# Whether it runs commands. If not, it runs only handlers.
commands: true
# The user that runs commands. See docs/reference/reliability.md#commands-as-another-user.
#runAs: the node's own
# How far commands are contained: `basic`, `limits` or `sandbox`. See docs/guides/isolation.md.
isolation: basic
sandbox:
  # Whether a command in the sandbox has the machine's network.
  network: true
  # Further paths that a command in the sandbox may read.
  paths: []
images:
  # What runs images: `podman`, `docker` or `none`. A node that lacks the default engine takes no such jobs.
  engine: podman
  # From where it may pull, such as `docker.io/library` or `registry.example.org:5000`.
  registries: []
  # Further flags for each container, such as `--volume=/srv/models:/models:ro`.
  flags: []

## Addresses

# The address on which it listens for clients. Off loopback it serves TLS.
bind: 127.0.0.1
# The port for HTTP and the web page.
httpPort: 7700
# The port of the event bus's TCP bridge. A port of 0 means any free one.
bridgePort: 0
# Whether it serves TLS on loopback too. See docs/reference/security.md#ports.
https: false
# Further names for its certificate.
hostNames: []
# The private address on which it listens for the other nodes of its site.
clusterBind: 127.0.0.1
# Hazelcast's port.
#clusterPort: the first free one from 5701
# The port of the site's event bus.
busPort: 0
# The cluster addresses, as `HOST:PORT`, of other nodes of its site. See docs/guides/fleet.md.
join: []
# The invitation with which it first joins a fleet.
#invitation: none
# The address on which it listens for other sites.
linkBind: 127.0.0.1
# The port for other sites.
#linkPort: that in advertise, else the last one used, else a free one
# The `HOST:PORT` that other sites dial, if that is not where it listens.
#advertise: none
# Whether it only dials out, as behind NAT.
outboundOnly: false
peers:
  # To how many of the nearest nodes of other sites it sends jobs. See docs/guides/fleet.md#large-fleets.
  near: 16
  # To how many more, which are drawn anew every 10 s.
  sampled: 4
# A delay on all that it sends to other nodes, for demos and tests.
emulatedLinkDelay: 0s

## Scheduling

# `ondisc-plus`, `ondisc` or a baseline. See docs/algorithms/scheduling.md.
policy: ondisc-plus
# The share of contended time that goes to the oldest jobs. See docs/algorithms/scheduling.md#fairness.
fairness: 0.05
# How many errors a quote adds to each forecast. See docs/algorithms/forecasts.md.
caution: 1
# For each tenant by name, its `share` of a contended node, which is 1 unless it is given, and its
# own limits `jobs` and `jobBytes`. See docs/algorithms/scheduling.md#tenants.
tenants: {}
gangs:
  # How long a gang waits before devices are kept for it.
  reserveAfter: 1m
  # How long the jobs in a gang's slots get to finish before they are paused.
  pauseAfter: 10s
colocation:
  # Whether batch jobs are run beside those that they slow least. See docs/algorithms/colocation.md.
  enabled: false
  # How often the whole machine is read for Hugo*, which serves the policies that bind jobs to slots.
  sampleEvery: 5s

## The cache

cache:
  # Its size on disk, up to `256GiB`, or `0B` for none. A short chunk takes as much as a whole one.
  size: 2GiB
  # How much of the hottest chunks is also kept in the heap.
  memory: 16MiB
  # What decides which chunks stay. See docs/algorithms/camul.md#policies.
  policy: hedged
  # The prefixes of the URLs that the node may read.
  origins: []
  # How it signs in to them. See docs/guides/files.md#credentials.
  credentials: []
  # The policy's costs, such as `{relay: 1, bypass: 5, fetch: 20}`. When they are measured, a bypass
  # costs 100 and a fetch adds the write.
  #costs: measured

## Limits

limits:
  # How many unfinished jobs it holds as a home, and how many attempts as a worker.
  jobs: 200000
  # How large those may be together.
  jobBytes: 96MiB
  # How many of a home's unfinished jobs one tenant may have, unless `tenants` gives it a limit.
  #tenantJobs: none
  # How large those may be together.
  #tenantJobBytes: none
  # The size of one attempt's log.
  logSize: 64MiB
  # The size of all logs.
  logsTotal: 1GiB
  # The size of all uploads and outputs.
  objects: 10GiB
  # With less free disk than this, it takes no new jobs.
  minFreeDisk: 64MiB
  # How many requests one token may make in a second.
  requestsPerSecond: 100000
  # How many processes and threads one attempt may have, from the isolation `limits` on.
  processes: 2048
  # The size of one attempt's directory, from the isolation `limits` on.
  workDir: 10GiB
  # How much memory the instances of functions may hold.
  #warmMemory: half of memory
retention:
  # How long a finished job is kept. Past this or the next two, those that ended first are dropped.
  age: 7d
  # How many finished jobs are kept.
  jobs: 200000
  # How large they may be together.
  bytes: 1GiB

## Timeouts

timeouts:
  # How long a worker may be down before its attempts that have a retry left start elsewhere.
  moveAfter: 30s
  # How long a worker may be down before all its attempts count as lost.
  giveUpAfter: 10m
  # How long this node, as a standby, waits for a home that is down.
  takeOverAfter: 10s
  # How long a job has from SIGTERM to SIGKILL.
  killAfter: 5s
  # How long running jobs get to finish when the node stops.
  shutdown: 10s
