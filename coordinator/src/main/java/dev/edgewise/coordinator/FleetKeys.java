package dev.edgewise.coordinator;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.node.server.config.NodeConfig;
import dev.edgewise.node.support.Hosts;
import dev.edgewise.node.support.StartupException;
import dev.edgewise.node.transport.fleet.FleetFiles;
import dev.edgewise.node.transport.fleet.FleetKey;
import dev.edgewise.node.transport.fleet.FleetMember;
import dev.edgewise.node.transport.fleet.Invitation;
import dev.edgewise.node.transport.fleet.Roster;
import dev.edgewise.node.transport.link.Enrolment;
import dev.edgewise.node.transport.link.LinkMessage;
import java.util.Optional;

/** How a node comes by its fleet's key: it makes it, is invited to it, or has it. Blocking. */
final class FleetKeys {
  private FleetKeys() {}

  /** The key stays in a private file of the {@code fleet} folder, and never enters a journal. */
  static FleetKey obtain(FleetFiles files, NodeConfig config, boolean hasRegistry) {
    Optional<FleetKey> stored = files.fleetKey().read();
    if (stored.isPresent()) {
      FleetKey lasting =
          new FleetKey(stored.get().authority().withoutExpiry(), stored.get().seed());
      return lasting.equals(stored.get()) ? lasting : files.fleetKey().write(lasting);
    }
    Optional<FleetMember> member =
        files.membership().read().map(enrolled -> new FleetMember(config.name(), files, enrolled));
    boolean listedAsStandby =
        member
            .flatMap(self -> self.member(config.name()))
            .filter(Roster.Member::standby)
            .isPresent();
    if (!hasRegistry && member.isPresent() && !listedAsStandby) {
      throw new IllegalArgumentException(
          config.name()
              + " is a member of a fleet whose registry is not in "
              + files.directory()
              + "; start it with 'edgewise node', or restore a backup");
    }
    if (!hasRegistry && config.invitation() != null) {
      return enrol(files, config, Invitation.parse(config.invitation()));
    }
    if (hasRegistry || member.isPresent()) {
      throw new StartupException(
          files.directory().resolve("authority.json") + " is missing; restore it from a backup");
    }
    return files.fleetKey().write(FleetKey.generate());
  }

  private static FleetKey enrol(FleetFiles files, NodeConfig config, Invitation invitation) {
    String own = requireNonNullElse(config.advertise(), Hosts.join(config.linkBind(), 0));
    if (Hosts.isLoopback(own) && !Hosts.isLoopback(invitation.issuer().address())) {
      throw new IllegalArgumentException(
          "every member must be able to dial a standby; give it --link-bind and --advertise");
    }
    LinkMessage.Enrolled enrolled =
        Enrolment.redeem(
            invitation,
            config.name(),
            config.site(),
            config.certificateHosts(),
            files.nodeKey(),
            true);
    FleetKey key = enrolled.key();
    if (key == null) {
      throw new IllegalArgumentException(
          "the coordinator runs a release without standbys, and has let %s in as an ordinary node; revoke it, and upgrade the coordinator first"
              .formatted(config.name()));
    }
    // In this order, since a key with no membership would found a second fleet.
    files.membership().write(enrolled.membership());
    return files.fleetKey().write(key);
  }
}
