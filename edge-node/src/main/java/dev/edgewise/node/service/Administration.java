package dev.edgewise.node.service;

import static java.util.Objects.requireNonNullElse;

import dev.edgewise.api.EdgewiseException;
import dev.edgewise.api.internal.Admin;
import dev.edgewise.node.access.TokenBook;
import dev.edgewise.node.access.Tokens;
import dev.edgewise.node.calls.FleetQuery;
import dev.edgewise.node.calls.Query;
import dev.edgewise.node.core.Core;
import dev.edgewise.node.fleet.Coordination;
import dev.edgewise.node.fleet.FleetMember;
import dev.edgewise.node.fleet.Roster;
import dev.edgewise.node.journal.JobFilter;
import io.vertx.core.Future;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Tokens, and the node's place in a fleet if it has one. */
public final class Administration {
  private static final Duration DEFAULT_INVITATION = Duration.ofHours(1);

  private final Tokens tokens;
  private final TokenBook book;
  private final @Nullable FleetMember member;
  private final @Nullable Coordination coordination;
  private final Supplier<Optional<String>> trouble;

  public Administration(
      Tokens tokens,
      TokenBook book,
      @Nullable FleetMember member,
      @Nullable Coordination coordination,
      Supplier<Optional<String>> trouble) {
    this.tokens = tokens;
    this.book = book;
    this.member = member;
    this.coordination = coordination;
    this.trouble = trouble;
  }

  public Tokens tokens() {
    return tokens;
  }

  /** Returns the book, unless this node's tokens are the coordinator's business. */
  public TokenBook book() {
    if (member != null) {
      coordination();
    }
    return book;
  }

  /** Says what is wrong with the node's place in its fleet, if anything. */
  public Optional<String> trouble() {
    return trouble.get();
  }

  /** Returns the nodes that may hold jobs, whether or not it has heard from them. */
  public Set<String> homes(Core core) {
    Set<String> homes = new TreeSet<>(Set.of(core.profile().name()));
    core.peers().all().forEach(peer -> homes.add(peer.profile().name()));
    members(core).forEach(each -> homes.add(each.name()));
    return homes;
  }

  /** Returns the fleet's members, but for those that have drained and left. */
  Stream<Roster.Member> members(Core core) {
    return Stream.ofNullable(member)
        .flatMap(self -> self.roster().members().stream())
        .filter(each -> !core.peers().hasLeft(each.name()));
  }

  /**
   * Returns what this node remembers of a home that is out of reach: nothing, unless it
   * coordinates.
   */
  Query.Listing lastSeen(String home, JobFilter filter) {
    return coordination == null
        ? new Query.Listing(List.of(), false)
        : coordination.lastSeen(home, filter);
  }

  public Future<Admin.NewInvitation> invite(Admin.InvitationRequest request) {
    return coordination()
        .invite(request.site(), requireNonNullElse(request.validFor(), DEFAULT_INVITATION));
  }

  public Future<Admin.Directory> revoke(String node) {
    return coordination().revoke(node).map(revoked -> directory());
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
                        self.certificateOf(each.name()).orElseThrow().getNotAfter().toInstant()))
            .toList());
  }

  boolean isInFleet() {
    return member != null;
  }

  /** Returns the name of the fleet's coordinator, or throws a 409. */
  public String coordinator() {
    return member().roster().coordinator();
  }

  Future<?> answer(FleetQuery<?> query) {
    return coordination().answer(query);
  }

  private FleetMember member() {
    if (member == null) {
      throw new EdgewiseException(
          409, "this node is in no fleet; 'edgewise coordinator' creates one");
    }
    return member;
  }

  private Coordination coordination() {
    String coordinator = member().roster().coordinator();
    if (coordination == null) {
      throw new EdgewiseException(
          409,
          "only the fleet's coordinator, " + coordinator + ", can do that; send the request to it");
    }
    return coordination;
  }
}
