# A node's settings. Every key is optional, and docs/reference/settings.md lists them all.
# Check a change with: edgewise doctor --config node.yaml
# A line that starts with "#" and no space is a setting that you can switch on.

# Unique among the nodes. It stays with the data directory.
name: gate-1

# Jobs that run at once. The default is one for each core.
#slots: 4

# Each job gets limits and sees only the system and its own files. It needs bubblewrap.
isolation: sandbox
#sandbox:
#  network: false
#  paths: [/srv/models]

# Where jobs' images may come from. It needs Podman, or Docker as the engine.
#images:
#  registries: [docker.io/library]

# Relative to the machine that estimates are written for.
#speed: 0.7

# What jobs can ask for with --require.
#labels: {camera: front}

# Where clients reach it. Off loopback it serves HTTPS.
#bind: 0.0.0.0
#httpPort: 7700

# This machine's address on the site's private LAN, and a neighbour's. In a fleet, join is not needed.
#clusterBind: 192.168.1.10
#join: ['192.168.1.11:5701']

# Where the other sites of a fleet dial it. Behind NAT, leave these out.
#linkBind: 0.0.0.0
#advertise: gate-1.example.org:7710

# The cache of job inputs, and the origins that jobs may read.
#cache:
#  size: 2GiB
#  origins: ['https://models.example.org/']

# How long finished jobs are kept.
#retention:
#  age: 7d
#  jobs: 200000
