package dev.edgewise.cli.faults;

import static dev.edgewise.cli.faults.Rig.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.internal.Admin;
import dev.edgewise.api.internal.Wire;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Three emulated sites: one of three nodes with the coordinator and its standby, and two of two.
 */
final class ChaosFleet {
  static final List<String> SITES = List.of("cloud", "north", "south");
  static final String SHORT_TIMEOUTS = "{moveAfter: 2s, giveUpAfter: 6s, takeOverAfter: 3s}";
  static final String DEFAULT_TIMEOUTS = "{}";

  /** A node, and where it stands. */
  record Member(Victim node, String site, Lan.Host host, boolean mayCoordinate) {}

  final List<Member> members = new ArrayList<>();

  /** Starts it. With a delay, each site is behind a slow link of its own. */
  ChaosFleet(Lan lan, Rig rig, Duration delay, Duration jitter, String timeouts) throws Exception {
    for (String site : SITES) {
      String lanOfSite = delay.isZero() ? null : lan.newSlowSwitch(delay, jitter);
      for (int number = 1; number <= (site.equals("cloud") ? 3 : 2); number++) {
        Lan.Host host = lanOfSite == null ? lan.newHost() : lan.newHost(lanOfSite);
        boolean mayCoordinate = members.size() < 2;
        Victim node =
            rig.on(
                host,
                mayCoordinate ? "coordinator" : "node",
                site + "-" + number,
                "site: " + site,
                "slots: 8",
                "timeouts: " + timeouts,
                // South stands for a site behind NAT.
                site.equals("south")
                    ? "outboundOnly: true"
                    : "linkBind: " + host.address() + "\nlinkPort: 7710");
        Member member = new Member(node, site, host, mayCoordinate);
        if (members.isEmpty()) {
          node.start();
        } else {
          invite(member, members.get(0).node());
        }
        members.add(member);
      }
    }
    for (Victim node : nodes()) {
      node.awaitReady();
    }
    awaitWhole();
  }

  Victim[] nodes() {
    return members.stream().map(Member::node).toArray(Victim[]::new);
  }

  /** Waits until all see all, and each has a standby in its own site. */
  void awaitWhole() {
    Rig.awaitAllSeeAll(nodes());
    eventually(
        () -> {
          for (Member member : members) {
            assertThat(member.node().api.self())
                .as(member.node().name)
                .matches(self -> self.copies() == 2 && self.standby().startsWith(member.site()));
          }
        });
  }

  /** Returns the coordinator, as a node that is up knows it. */
  Member coordinator(Victim asked) throws IOException, InterruptedException {
    String name = Wire.read(asked.api.get("/v1/fleet").body(), Admin.Directory.class).coordinator();
    return members.stream()
        .filter(member -> member.node().name.equals(name))
        .findFirst()
        .orElseThrow();
  }

  /**
   * Waits until a dead node has been taken over, and puts a new machine of its name in its place.
   */
  void replace(Member dead) throws Exception {
    Victim survivor =
        members.stream()
            .filter(member -> member.mayCoordinate() && !member.equals(dead))
            .findFirst()
            .orElseThrow()
            .node();
    eventually(
        () -> {
          assertThat(survivor.api.get("/v1/nodes").body())
              .asString(UTF_8)
              .contains("was taken over by " + dead.site());
          assertThat(coordinator(survivor)).isNotEqualTo(dead);
        });
    Victim coordinator = coordinator(survivor).node();
    coordinator.api.delete("/v1/fleet/nodes/" + dead.node().name);
    invite(dead, coordinator);
    dead.node().awaitReady();
  }

  private static void invite(Member member, Victim coordinator)
      throws IOException, InterruptedException {
    member
        .node()
        .launch(
            "--invitation="
                + coordinator
                    .api
                    .post(
                        "/v1/fleet/invitations",
                        Map.of("site", member.site(), "standby", member.mayCoordinate()))
                    .get("invitation")
                    .asText());
  }
}
