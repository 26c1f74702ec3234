package dev.edgewise.node.server;

import static java.util.Objects.requireNonNull;

import dev.edgewise.node.server.config.NodeConfig;
import dev.edgewise.node.transport.fleet.FleetFiles;
import dev.edgewise.node.transport.fleet.FleetMember;
import dev.edgewise.node.transport.fleet.Invitation;
import dev.edgewise.node.transport.fleet.Membership;
import dev.edgewise.node.transport.fleet.NodeIdentity;
import dev.edgewise.node.transport.fleet.Roster;
import dev.edgewise.node.transport.fleet.StandaloneIdentity;
import dev.edgewise.node.transport.link.Enrolment;
import dev.edgewise.node.transport.link.LinkMessage;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Finds out at the start whether a node is in a fleet, enrolling it if asked to. It blocks. */
final class NodeIdentities {
  private NodeIdentities() {}

  /** An {@link IllegalArgumentException} says how the settings contradict the node's membership. */
  static NodeIdentity open(
      NodeConfig config, String adminToken, FleetFiles files, @Nullable Coordination coordination) {
    Optional<Membership> stored =
        coordination != null
            ? Optional.of(files.membership().write(coordination.ownMembership()))
            : files.membership().read();
    Invitation invitation =
        config.invitation() == null ? null : Invitation.parse(config.invitation());
    if (stored.isEmpty() && invitation == null) {
      return new StandaloneIdentity(
          config.name(), config.site(), config.certificateHosts(), adminToken, files.directory());
    }
    Membership membership =
        stored.orElseGet(() -> enrol(config, files, requireNonNull(invitation)));
    FleetMember member = new FleetMember(config.name(), files, membership);
    if (coordination == null) {
      checkIsOrdinary(member);
    }
    if (invitation != null && !isOf(member.roster(), invitation)) {
      throw new IllegalArgumentException(
          "this node is a member of another fleet; delete "
              + files.directory()
              + " to leave that one");
    }
    if (!config.site().equals(member.site()) && !config.site().equals(NodeConfig.DEFAULT_SITE)) {
      throw new IllegalArgumentException(
          "this node joined its fleet in the site '%s', not '%s'"
              .formatted(member.site(), config.site()));
    }
    return member;
  }

  private static Membership enrol(NodeConfig config, FleetFiles files, Invitation invitation) {
    LinkMessage.Enrolled enrolled =
        Enrolment.redeem(
            invitation,
            config.name(),
            config.site(),
            config.certificateHosts(),
            files.nodeKey(),
            false);
    return files.membership().write(enrolled.membership());
  }

  private static void checkIsOrdinary(FleetMember member) {
    Roster roster = member.roster();
    if (member.member(member.name()).filter(roster::holdsKey).isPresent()) {
      String role =
          roster.coordinator().equals(member.name())
              ? "its fleet's coordinator"
              : "a standby for its fleet's coordinator";
      throw new IllegalArgumentException(
          "%s is %s; start it with 'edgewise coordinator'".formatted(member.name(), role));
    }
  }

  // The coordinator that made the invitation may since have been replaced and revoked.
  private static boolean isOf(Roster roster, Invitation invitation) {
    String pin = invitation.issuer().pin();
    return roster.revokedKeys().contains(pin)
        || roster.members().stream()
            .filter(roster::holdsKey)
            .anyMatch(member -> member.fingerprint().equals(pin));
  }
}
