## Uplink scheduling

uplink:
  # The node that gives out the permits for joint detection. See docs/algorithms/uplink.md#permits.
  #owner: none, so this node has the permits to itself
  # How many pico stations may use joint detection in one slot.
  permits: 2
  # How long a permit is leased for.
  lease: 1s
  # The port for pico stations, and for the site's pool of permits.
  port: 0
