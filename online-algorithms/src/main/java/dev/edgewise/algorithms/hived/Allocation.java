package dev.edgewise.algorithms.hived;

import static java.util.Objects.requireNonNull;

import java.util.List;

/**
 * Where a gang runs. It is plain data: save it, and hand it to {@link CellAllocator#restore}.
 *
 * @param members in the order of the request's
 */
public record Allocation(GangRequest gang, String deviceType, List<Member> members) {
  /**
   * One member's place.
   *
   * @param node its address
   * @param devices indices within that node
   * @param virtualDevices their ids in the tenant's view; empty for an opportunistic gang
   */
  public record Member(String node, List<Integer> devices, List<Integer> virtualDevices) {
    public Member {
      devices = List.copyOf(devices);
      virtualDevices = List.copyOf(virtualDevices);
    }
  }

  public Allocation {
    members = List.copyOf(members);
  }

  static Allocation of(GangRequest gang, List<List<CellTree>> devicesByMember) {
    return new Allocation(
        gang,
        devicesByMember.get(0).get(0).type.name(),
        devicesByMember.stream().map(devices -> member(gang, devices)).toList());
  }

  private static Member member(GangRequest gang, List<CellTree> devices) {
    return new Member(
        devices.get(0).node().address,
        devices.stream().map(device -> device.index).toList(),
        devices.stream()
            .filter(device -> gang.guaranteed() && device.twin != null)
            .map(device -> requireNonNull(device.twin).index)
            .toList());
  }
}
