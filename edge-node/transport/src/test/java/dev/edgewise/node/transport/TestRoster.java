package dev.edgewise.node.transport;

import static org.awaitility.Awaitility.await;

import dev.edgewise.node.transport.fleet.FleetFiles;
import dev.edgewise.node.transport.fleet.FleetMember;
import dev.edgewise.node.transport.fleet.Membership;
import dev.edgewise.node.transport.fleet.Roster;
import dev.edgewise.node.transport.trust.Authority;
import dev.edgewise.node.transport.trust.StoredKey;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.awaitility.core.ThrowingRunnable;

/** A fleet's keys and roster, without its nodes. Each member is a site, and "hub" coordinates. */
public final class TestRoster {
  private final Path directory;
  private final Authority authority = Authority.create("test", StoredKey.generate());
  private final Map<String, Roster.Member> members = new TreeMap<>();
  private long version;

  public TestRoster(Path directory, String... names) {
    this.directory = directory;
    for (String name : names) {
      list(name, null);
    }
  }

  public static void eventually(ThrowingRunnable assertion) {
    await()
        .atMost(Duration.ofSeconds(60))
        .pollInterval(Duration.ofMillis(20))
        .untilAsserted(assertion);
  }

  /** Adds a member, or changes its link address. */
  public void list(String name, String link) {
    String certificate =
        authority.issue(
            name, files(name).nodeKey().toPair().getPublic(), List.of(), Authority.NO_EXPIRY);
    members.put(
        name,
        new Roster.Member(
            name, name, certificate, new Roster.Contact(link, null, List.of()), null, false));
  }

  public void remove(String name) {
    members.remove(name);
  }

  public Roster.Signed signed() {
    return Roster.Signed.by(
        authority,
        new Roster(
            ++version,
            "hub",
            List.copyOf(members.values()),
            List.of(),
            List.of(),
            null,
            false,
            null));
  }

  public FleetMember member(String name) {
    return member(name, name);
  }

  public FleetMember member(String name, String ownerOfFiles) {
    return new FleetMember(
        name, files(ownerOfFiles), new Membership(authority.certificate(), "secret", signed()));
  }

  private FleetFiles files(String name) {
    return new FleetFiles(directory.resolve(name));
  }
}
