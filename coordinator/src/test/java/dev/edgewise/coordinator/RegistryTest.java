package dev.edgewise.coordinator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.Wire;
import dev.edgewise.node.server.TestNode;
import dev.edgewise.node.server.config.NodeConfig;
import dev.edgewise.node.server.doctor.Doctor;
import dev.edgewise.node.support.PrivateFile;
import dev.edgewise.node.transport.fleet.FleetFiles;
import dev.edgewise.node.transport.fleet.Invitation;
import dev.edgewise.node.transport.fleet.Membership;
import dev.edgewise.node.transport.fleet.Roster;
import dev.edgewise.node.transport.link.LinkMessage;
import dev.edgewise.node.transport.trust.Authority;
import dev.edgewise.node.transport.trust.Crypto;
import dev.edgewise.node.transport.trust.StoredKey;
import java.io.IOException;
import java.nio.file.Path;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RegistryTest {
  private static final Instant START = Instant.parse("2030-01-01T00:00:00Z");
  private static final Roster.Contact NOWHERE = new Roster.Contact(null, null, List.of());

  @TempDir Path home;
  private Instant now;
  private long nanos;
  private boolean cells;

  /** Opens the registry as a coordinator would that starts this long after the first. */
  private FleetRegistry open(Duration later) {
    now = START.plus(later);
    FleetRegistry registry =
        new FleetRegistry(
            new FleetFiles(home),
            TestNode.config(home, "hub"),
            Duration.ofDays(90),
            cells,
            new ClockSteps(() -> now, () -> nanos));
    registry.announce("hub", new Roster.Contact("127.0.0.1:7710", null, List.of()));
    return registry;
  }

  @Test
  void rosterSaysWhetherTheLatestStartHadCells() {
    Roster without = roster(open(Duration.ZERO));
    cells = true;
    Roster with = roster(open(Duration.ZERO));

    assertThat(List.of(without, with)).map(Roster::mayHaveCells).containsExactly(false, true);
    assertThat(with.version()).isGreaterThan(without.version());
  }

  private static LinkMessage.Enrol request(
      Admin.NewInvitation invitation, String name, StoredKey key, Roster.Contact contact) {
    return new LinkMessage.Enrol(
        Invitation.parse(invitation.invitation()).secret(),
        name,
        "default",
        key.publicKey(),
        contact,
        false);
  }

  @Test
  void invitationExpires() {
    Admin.NewInvitation invitation =
        open(Duration.ZERO).invite("north", Duration.ofHours(1), false);

    assertThatThrownBy(
            () ->
                open(Duration.ofMinutes(61))
                    .enrol(request(invitation, "late", StoredKey.generate(), NOWHERE)))
        .hasMessageContaining("expired");
  }

  @Test
  void lostAnswerCanBeAskedForAgainUntilTheNodeIsRevoked() {
    FleetRegistry registry = open(Duration.ZERO);
    LinkMessage.Enrol request =
        request(
            registry.invite("north", Duration.ofHours(1), false),
            "edge",
            StoredKey.generate(),
            NOWHERE);

    String siteSecret = registry.enrol(request).membership().siteSecret();

    assertThat(open(Duration.ofMinutes(1)).enrol(request).membership().siteSecret())
        .isEqualTo(siteSecret)
        .isNotEqualTo(registry.enrolled("hub").siteSecret());
    registry.revoke("edge");
    assertThatThrownBy(() -> registry.enrol(request)).hasMessageContaining("has been used");
  }

  @Test
  void malformedNewcomerIsRefusedAndSpendsNothing() {
    FleetRegistry registry = open(Duration.ZERO);
    Admin.NewInvitation invitation = registry.invite(null, Duration.ofHours(1), false);
    StoredKey key = StoredKey.generate();

    assertThatThrownBy(() -> registry.enrol(request(invitation, "../up", key, NOWHERE)))
        .hasMessageContaining("name must be");
    assertThatThrownBy(
            () ->
                registry.enrol(
                    request(
                        invitation, "edge", key, new Roster.Contact("no port", null, List.of()))))
        .hasMessageContaining("malformed");
    registry.enrol(request(invitation, "edge", key, NOWHERE));

    assertThat(registry.names()).containsExactlyInAnyOrder("hub", "edge");
  }

  @Test
  void certificateIsRenewedAfterAThirdOfItsLife() {
    String first = open(Duration.ZERO).signed().roster();

    assertThat(open(Duration.ofDays(29)).signed().roster()).isEqualTo(first);
    assertThat(open(Duration.ofDays(31)).signed().roster()).isNotEqualTo(first);
  }

  @ParameterizedTest
  @ValueSource(strings = {"PT2H", "-PT2H", "P20000D", "-P20000D"})
  void invitationLastsItsHourThroughAStepOfTheClock(Duration step) {
    FleetRegistry registry = open(Duration.ZERO);
    Admin.NewInvitation early = registry.invite("north", Duration.ofHours(1), false);
    Admin.NewInvitation late = registry.invite("north", Duration.ofHours(1), false);
    now = now.plus(step);

    pass(Duration.ofMinutes(59));
    registry.enrol(request(early, "early", StoredKey.generate(), NOWHERE));
    pass(Duration.ofMinutes(2));

    assertThatThrownBy(() -> registry.enrol(request(late, "late", StoredKey.generate(), NOWHERE)))
        .hasMessageContaining("expired");
  }

  @Test
  void startWithTheClockBehindRevivesNoInvitationAndShortensNoCertificate() {
    Admin.NewInvitation old = open(Duration.ZERO).invite("north", Duration.ofHours(1), false);
    FleetRegistry registry = open(Duration.between(START, Instant.EPOCH));

    assertThatThrownBy(() -> registry.enrol(request(old, "late", StoredKey.generate(), NOWHERE)))
        .hasMessageContaining("expired");
    registry.enrol(
        request(
            registry.invite("north", Duration.ofHours(1), false),
            "edge",
            StoredKey.generate(),
            NOWHERE));
    assertThat(roster(registry).members())
        .hasSize(2)
        .allSatisfy(member -> assertValid(member.certificate()));
  }

  @Test
  void fleetFoundedIn1970IsValidOnceItsClockIsSet() {
    FleetRegistry registry = open(Duration.between(START, Instant.EPOCH));

    now = START;

    registry.renewIfStepped();

    assertValid(registry.enrolled("hub").authority());
    assertValid(roster(registry).members().get(0).certificate());
  }

  @Test
  void clockThatCatchesUpAfterARestartEndsOlderInvitations() {
    Admin.NewInvitation old = open(Duration.ZERO).invite("north", Duration.ofHours(1), false);
    FleetRegistry registry = open(Duration.ofMinutes(1));

    now = now.plus(Duration.ofDays(7));

    assertThatThrownBy(() -> registry.enrol(request(old, "late", StoredKey.generate(), NOWHERE)))
        .hasMessageContaining("expired");
  }

  @Test
  void clockThatWasAheadLengthensNoLaterCertificate() {
    open(Duration.ofDays(10_000));
    FleetRegistry registry = open(Duration.ZERO);

    registry.enrol(
        request(
            registry.invite("north", Duration.ofHours(1), false),
            "edge",
            StoredKey.generate(),
            NOWHERE));

    assertThat(roster(registry).members())
        .filteredOn(member -> member.name().equals("edge"))
        .map(member -> Crypto.certificate(member.certificate()).getNotAfter().toInstant())
        .containsExactly(START.plus(Duration.ofDays(90)));
  }

  private void pass(Duration time) {
    now = now.plus(time);
    nanos += time.toNanos();
  }

  private static Roster roster(FleetRegistry registry) {
    return Wire.read(registry.signed().roster().getBytes(UTF_8), Roster.class);
  }

  private static void assertValid(String certificate) {
    X509Certificate parsed = Crypto.certificate(certificate);
    assertThat(parsed.getNotBefore().toInstant()).isEqualTo(Instant.EPOCH);
    assertThat(parsed.getNotAfter().toInstant()).isAfter(START);
  }

  @Test
  void authorityThatExpiredIn1999IsReissuedUnderItsKeyAndReachesMembers() throws IOException {
    StoredKey key = StoredKey.generate();
    String expired =
        Authority.create("fleet", key)
            .issue(
                "fleet",
                key.toPair().getPublic(),
                List.of(),
                Instant.parse("1999-12-25T00:00:00Z"));
    FleetFiles files = new FleetFiles(home);
    new PrivateFile<>(files.directory().resolve("authority.json"), Object.class)
        .write(Map.of("authority", new Authority(key, expired), "seed", "seed"));
    Roster current = roster(open(Duration.ZERO));
    Roster ofTheFirstRelease =
        new Roster(1, "hub", current.members(), List.of(), List.of(), null, null, null);
    NodeConfig config = TestNode.config(home, "hub", "dataDir: " + home);

    files
        .membership()
        .write(
            new Membership(
                expired,
                "secret",
                Roster.Signed.by(new Authority(key, expired), ofTheFirstRelease)));
    assertThat(Doctor.of(config, START).toString()).contains("valid only from", "1999-12-25");
    files.membership().write(new Membership(expired, "secret", open(Duration.ZERO).signed()));
    assertThat(Doctor.of(config, START).toString()).doesNotContain("valid only from");
    assertThat(Crypto.certificate(current.authority()).getPublicKey())
        .isEqualTo(key.toPair().getPublic());
  }
}
