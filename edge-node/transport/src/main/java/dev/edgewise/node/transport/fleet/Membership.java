package dev.edgewise.node.transport.fleet;

/**
 * What the coordinator gives a new node, and what that node then keeps up to date on its disk.
 *
 * @param authority the fleet's certificate
 * @param siteSecret shared by the nodes of its site, and no others
 */
public record Membership(String authority, String siteSecret, Roster.Signed roster) {
  @Override
  public String toString() {
    return "a fleet membership";
  }
}
