package dev.edgewise.coordinator;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.node.server.config.NodeConfig;
import dev.edgewise.node.support.Hosts;
import dev.edgewise.node.transport.fleet.Roster;
import dev.edgewise.node.transport.link.LinkMessage;
import dev.edgewise.node.transport.trust.Crypto;
import java.security.PublicKey;
import java.util.stream.Stream;

/** What a node must meet to get on the roster. Each check throws the reason for a refusal. */
final class EnrolmentChecks {
  /** An invitation names each of them, and must stay short enough to copy. */
  static final int MAX_STANDBYS = 8;

  private static final int MAX_MEMBERS = 4_000;
  private static final int MAX_HOSTS = 64;

  private EnrolmentChecks() {}

  /** Checks that the request is of the kind that was invited. */
  static void checkKind(LinkMessage.Enrol request, StoredInvitation invitation) {
    if (request.standby() && !invitation.standby()) {
      throw refusal(
          "the invitation is for an ordinary node; a standby needs one from 'edgewise invite --standby'");
    }
    if (invitation.standby() && !request.standby()) {
      throw refusal("the invitation is for a standby; start it with 'edgewise coordinator'");
    }
  }

  static void check(LinkMessage.Enrol request, PublicKey key, String site, Roster roster) {
    Admin.checkName("name", request.name());
    Admin.checkName("site", site);
    check(request.contact());
    if (!request.site().equals(site) && !request.site().equals(NodeConfig.DEFAULT_SITE)) {
      throw refusal(
          "the invitation is for the site '%s', not '%s'".formatted(site, request.site()));
    }
    if (roster.members().stream().anyMatch(other -> other.name().equals(request.name()))) {
      throw refusal(
          "the fleet already has a node named '%s'; choose another --name, or revoke that node first"
              .formatted(request.name()));
    }
    if (roster.revokedKeys().contains(Crypto.fingerprint(key))
        || roster.members().stream().anyMatch(other -> other.key().equals(key))) {
      throw refusal(
          "this node's key is revoked or in use; delete the 'fleet' folder in its data directory");
    }
    if (roster.members().size() >= MAX_MEMBERS) {
      throw refusal("the fleet is at its limit of " + MAX_MEMBERS + " nodes");
    }
    if (request.standby() && roster.standbys().count() >= MAX_STANDBYS) {
      throw refusal("the fleet is at its limit of " + MAX_STANDBYS + " standbys");
    }
  }

  // Every member will dial or parse these, so one bad entry must not get in.
  static void check(Roster.Contact contact) {
    if (!Stream.of(contact.link(), contact.cluster())
            .allMatch(address -> address == null || Hosts.parse(address).isPresent())
        || contact.hosts().size() > MAX_HOSTS
        || !contact.hosts().stream().allMatch(Hosts::isHost)) {
      throw refusal(
          "the node's addresses are malformed, or it has more than " + MAX_HOSTS + " host names");
    }
  }

  static EdgewiseException refusal(String reason) {
    return new EdgewiseException(403, reason);
  }
}
