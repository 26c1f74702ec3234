package dev.edgewise.coordinator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.server.TestNode;
import dev.edgewise.node.transport.fleet.FleetFiles;
import dev.edgewise.node.transport.fleet.FleetKey;
import dev.edgewise.node.transport.fleet.FleetMember;
import dev.edgewise.node.transport.fleet.Invitation;
import dev.edgewise.node.transport.fleet.Lineage;
import dev.edgewise.node.transport.fleet.Roster;
import dev.edgewise.node.transport.fleet.TokenGrant;
import dev.edgewise.node.transport.link.LinkMessage;
import dev.edgewise.node.transport.trust.Authority;
import dev.edgewise.node.transport.trust.StoredKey;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Registries that have parted, through a restore or a takeover, and meet again. */
class RostersTest {
  private static final Duration HOUR = Duration.ofHours(1);

  @TempDir Path home;
  private Instant now = Instant.parse("2030-01-01T00:00:00Z");

  @ParameterizedTest
  @ValueSource(strings = {"PT1M", "PT0S", "-P10000D"})
  void restoredRegistryKeepsWhatBothSidesDidWhateverItsClockSays(Duration restoredLater)
      throws IOException {
    FleetRegistry fleet = open("live");
    List.of("kept", "stolen", "retired").forEach(name -> join(fleet, name));
    List.of("kept", "leaked", "expired").forEach(id -> addToken(fleet, id));
    backUp("live", "restored");
    fleet.revoke("stolen");
    revokeToken(fleet, "leaked");
    join(fleet, "since");
    addToken(fleet, "since");

    now = now.plus(restoredLater);
    FleetRegistry restored = open("restored");
    restored.revoke("retired");
    revokeToken(restored, "expired");
    join(restored, "after");
    addToken(restored, "after");
    Roster unaware = roster(restored);
    restored.absorb(roster(fleet));

    Roster merged = roster(restored);
    assertThat(unaware.hasSeen(roster(fleet).stamp())).isFalse();
    assertThat(restored.names()).containsExactlyInAnyOrder("hub", "kept", "since", "after");
    assertThat(tokens(merged)).containsExactlyInAnyOrder("kept", "since", "after");
    assertThat(List.of(unaware, roster(fleet)))
        .allMatch(
            earlier -> merged.hasSeen(earlier.stamp()) && merged.version() > earlier.version());
  }

  @Test
  void memberRefusesAHigherRosterThatForgetsWhatItKnows() throws Exception {
    FleetRegistry fleet = open("live");
    FleetFiles files = new FleetFiles(home.resolve("edge"));
    Admin.NewInvitation invitation = fleet.invite("north", HOUR, false);
    fleet.enrol(
        new LinkMessage.Enrol(
            Invitation.parse(invitation.invitation()).secret(),
            "edge",
            "north",
            files.nodeKey().publicKey(),
            new Roster.Contact(null, null, List.of()),
            false));
    join(fleet, "stolen");
    addToken(fleet, "leaked");
    backUp("live", "restored");
    fleet.revoke("stolen");
    revokeToken(fleet, "leaked");
    FleetMember member = new FleetMember("edge", files, fleet.enrolled("edge"));
    now = now.plus(HOUR);
    FleetRegistry restored = open("restored");
    addToken(restored, "after");
    Authority authority =
        new FleetFiles(home.resolve("live")).fleetKey().read().orElseThrow().authority();
    Vertx vertx = Vertx.vertx();
    try {
      Context context = vertx.getOrCreateContext();
      member.offer(restored.signed(), context);
      member.offer(Roster.Signed.by(authority, withoutLineage(roster(restored))), context);
      assertThat(member.roster()).isEqualTo(roster(fleet));

      restored.absorb(member.roster());
      member.offer(restored.signed(), context);
      assertThat(tokens(member.roster())).containsExactly("after");
      context.executeBlocking(() -> "the roster is written before this").await();
    } finally {
      vertx.close().await();
    }
  }

  @Test
  @Tag("slow")
  void oldRosterThatIsShownAgainChangesNothingHoweverManyStartsHavePassed() {
    FleetRegistry registry = open("live");
    addToken(registry, "leaked");
    Roster old = roster(registry);
    revokeToken(registry, "leaked");
    for (int start = 0; start < 260; start++) {
      registry = open("live");
      registry.editTokens(same -> same);
    }
    Roster latest = roster(registry);

    registry.absorb(old);

    assertThat(Lineage.of(latest).seen()).doesNotContainKey(old.stamp().signer());
    assertThat(roster(registry)).isEqualTo(latest);
  }

  @Test
  void rostersOfAnEarlierReleaseMergeByTheirVersions() {
    FleetRegistry registry = open("live");
    List.of("leaked", "expired").forEach(id -> addToken(registry, id));
    Roster backup = withoutLineage(roster(registry));
    now = now.plus(HOUR);
    revokeToken(registry, "leaked");
    addToken(registry, "since");
    join(registry, "since");
    Roster restored =
        new Roster(
            backup.version(),
            "hub",
            backup.members(),
            List.of(),
            backup.tokens().subList(0, 1),
            null,
            null,
            Lineage.of(backup));

    Roster merged = Rosters.merge(restored, withoutLineage(roster(registry)));

    assertThat(tokens(restored)).containsExactly("leaked");
    assertThat(tokens(merged)).containsExactly("since");
    assertThat(merged.members()).map(Roster.Member::name).containsExactlyInAnyOrder("hub", "since");
  }

  @Test
  void restoreDoesNotLetARevokedNodeUseItsInvitationAgain() throws IOException {
    FleetRegistry fleet = open("live");
    Admin.NewInvitation invitation = fleet.invite("north", HOUR, false);
    backUp("live", "restored");
    fleet.enrol(request(invitation, "stolen", false));
    fleet.revoke("stolen");

    FleetRegistry restored = open("restored");
    restored.absorb(roster(fleet));

    assertThatThrownBy(() -> restored.enrol(request(invitation, "thief", false)))
        .hasMessageContaining("expired");
  }

  @Test
  void onlyAStandbysInvitationGivesTheKey() {
    FleetRegistry registry = open("live");
    Admin.NewInvitation ordinary = registry.invite(null, HOUR, false);
    Admin.NewInvitation special = registry.invite(null, HOUR, true);

    assertThatThrownBy(() -> registry.enrol(request(ordinary, "a", true)))
        .hasMessageContaining("invite --standby");
    assertThatThrownBy(() -> registry.enrol(request(special, "b", false)))
        .hasMessageContaining("edgewise coordinator");
    assertThat(registry.enrol(request(ordinary, "a", false)).key()).isNull();
    FleetKey key = registry.enrol(request(special, "b", true)).key();
    assertThat(roster(registry).standbys()).map(Roster.Member::name).containsExactly("b");
    assertThat(Wire.tree(registry.copy()).toString())
        .doesNotContain(key.seed(), key.authority().key().privateKey());
  }

  @Test
  void successorOutranksItsPredecessorAndKeepsWhatThatRevokedLater() {
    FleetRegistry hub = open("live");
    join(hub, "stolen");
    FleetRegistry spare = standbyOf(hub);
    Admin.NewInvitation open = hub.invite("north", HOUR, false);

    spare.takeOver(roster(spare), Optional.of(hub.copy()));
    now = now.plus(Duration.ofMinutes(30));
    hub.revoke("stolen");
    assertThat(roster(spare).version()).isGreaterThan(roster(hub).version());
    spare.enrol(request(open, "invited", false));
    spare.absorb(roster(hub));
    hub.absorb(roster(spare));

    assertThat(spare.names()).containsExactlyInAnyOrder("hub", "spare", "invited");
    assertThat(roster(spare).standbys()).map(Roster.Member::name).containsExactly("hub");
    assertThat(open("live").isOwn()).isFalse();
    assertThatThrownBy(() -> hub.revoke("invited")).hasMessageContaining("spare has taken over");
  }

  private FleetRegistry open(String directory) {
    FleetRegistry registry = open(directory, "hub");
    if (registry.isOwn()) {
      registry.announce("hub", new Roster.Contact("127.0.0.1:7710", null, List.of()));
    }
    return registry;
  }

  private FleetRegistry open(String directory, String name) {
    return new FleetRegistry(
        new FleetFiles(home.resolve(directory)),
        TestNode.config(home, name),
        Duration.ofDays(90),
        false,
        new ClockSteps(() -> now, () -> now.getEpochSecond() * 1_000_000_000));
  }

  private FleetRegistry standbyOf(FleetRegistry hub) {
    LinkMessage.Enrolled enrolled = hub.enrol(request(hub.invite(null, HOUR, true), "spare", true));
    FleetFiles files = new FleetFiles(home.resolve("spare"));
    files.membership().write(enrolled.membership());
    files.fleetKey().write(enrolled.key());
    return open("spare", "spare");
  }

  private void backUp(String from, String to) throws IOException {
    TestFleet.copyFleetFolder(home.resolve(from), home.resolve(to));
  }

  private static void join(FleetRegistry registry, String name) {
    registry.enrol(request(registry.invite("north", HOUR, false), name, false));
  }

  private static LinkMessage.Enrol request(
      Admin.NewInvitation invitation, String name, boolean standby) {
    return new LinkMessage.Enrol(
        Invitation.parse(invitation.invitation()).secret(),
        name,
        "default",
        StoredKey.generate().publicKey(),
        new Roster.Contact(null, null, List.of()),
        standby);
  }

  private void addToken(FleetRegistry registry, String id) {
    TokenGrant token =
        new TokenGrant(id, new Admin.TokenInfo(id, Admin.Role.READ, "lab", null, now));
    registry.editTokens(all -> Stream.concat(all.stream(), Stream.of(token)).toList());
  }

  private static void revokeToken(FleetRegistry registry, String id) {
    registry.editTokens(all -> all.stream().filter(token -> !token.digest().equals(id)).toList());
  }

  private static List<String> tokens(Roster roster) {
    return roster.tokens().stream().map(TokenGrant::digest).toList();
  }

  private static Roster withoutLineage(Roster roster) {
    return new Roster(
        roster.version(),
        "hub",
        roster.members(),
        roster.revokedKeys(),
        roster.tokens(),
        null,
        null,
        null);
  }

  private static Roster roster(FleetRegistry registry) {
    return Wire.read(registry.signed().roster().getBytes(UTF_8), Roster.class);
  }
}
