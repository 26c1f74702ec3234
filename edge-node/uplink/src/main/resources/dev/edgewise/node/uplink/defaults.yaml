uplink:
  permits: 2
  lease: 1s
  port: 0
