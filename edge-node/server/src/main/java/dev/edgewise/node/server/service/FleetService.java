package dev.edgewise.node.server.service;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.node.core.port.Refusals;
import dev.edgewise.node.transport.fleet.FleetMember;
import dev.edgewise.node.transport.fleet.Roster;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The node's place in a fleet, as requests need it. */
public final class FleetService {
  private final @Nullable FleetMember member;
  private final Supplier<Optional<String>> trouble;
  private final Supplier<Stream<String>> outdated;

  /** The member is null outside a fleet. */
  public FleetService(
      @Nullable FleetMember member,
      Supplier<Optional<String>> trouble,
      Supplier<Stream<String>> outdated) {
    this.member = member;
    this.trouble = trouble;
    this.outdated = outdated;
  }

  public boolean isInFleet() {
    return member != null;
  }

  /** Returns the name of the fleet's coordinator, or throws a 409. */
  public String coordinator() {
    return member().roster().coordinator();
  }

  public boolean isCoordinator() {
    return member != null && coordinator().equals(member.name());
  }

  /** Returns the 409 for a request that only the coordinator takes. */
  public EdgewiseException onlyAtCoordinator() {
    return new EdgewiseException(
        409,
        "only the fleet's coordinator, " + coordinator() + ", can do that; send the request to it");
  }

  /** Says what is wrong with the node's place in its fleet, if anything. */
  public Optional<String> trouble() {
    return trouble.get();
  }

  public Admin.Directory directory() {
    FleetMember self = member();
    return new Admin.Directory(
        self.roster().coordinator(),
        self.roster().members().stream()
            .map(
                each ->
                    new Admin.Listed(
                        each.name(),
                        each.site(),
                        each.contact().link(),
                        self.certificateOf(each.name()).orElseThrow().getNotAfter().toInstant(),
                        (each.standby() && !each.name().equals(coordinator())) ? true : null))
            .toList());
  }

  /** Returns the nodes that are seen to run the first release, in or outside a fleet. */
  Set<String> outdatedNodes() {
    return outdated
        .get()
        .filter(name -> member == null || member.trusts(name))
        .collect(Collectors.toSet());
  }

  Stream<Roster.Member> members() {
    return Stream.ofNullable(member).flatMap(self -> self.roster().members().stream());
  }

  private FleetMember member() {
    if (member == null) {
      throw Refusals.notInFleet();
    }
    return member;
  }
}
