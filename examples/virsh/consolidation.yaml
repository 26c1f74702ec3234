consolidation:
  hosts:
    - {name: rack-1, cpus: 16, memory: 64GiB, alwaysOn: true}
    - {name: rack-2, cpus: 16, memory: 64GiB}
    - {name: rack-3, cpus: 16, memory: 64GiB}
  migrate: [edgewise-virsh, migrate, "qemu+ssh://{from}/system", "qemu+ssh://{to}/system", "{vm}"]
  locate: [edgewise-virsh, locate, "qemu+ssh://{host}/system", "{vm}"]
  sleep: [edgewise-virsh, sleep, "qemu+ssh://{host}/system", ssh, "{host}", systemctl, suspend]
  wake: [edgewise-virsh, wake, "qemu+ssh://{host}/system", etherwake, "{host}"]
