package dev.edgewise.node.core.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.api.JobState;
import dev.edgewise.node.core.peers.Peer;
import dev.edgewise.node.core.peers.PeerSampler;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PeerSamplerTest {
  private final SimFleet fleet = new SimFleet(1);

  @BeforeEach
  void startTwentySites() {
    Geography.populate(fleet, 20, 2, node -> node.settings.sampler = new PeerSampler.Size(2, 1));
    fleet.time.runFor(Duration.ofSeconds(3));
  }

  @Test
  void aNodeQuotesFewPeersAndComesToKnowTheNearest() {
    long before = distanceToSecondNearestAbroad();
    fleet.time.runFor(Duration.ofSeconds(205));

    assertThat(fleet.nodes())
        .allSatisfy(
            node -> {
              assertThat(node.peers.quoted().filter(Peer::isUp)).hasSize(4);
              assertThat(node.peers.all()).hasSizeLessThan(20);
            });
    assertThat(distanceToSecondNearestAbroad()).isLessThan(before / 2);
  }

  @Test
  void aJobFindsTheOneNodeThatCanRunItAndKeepsItThroughARestart() {
    SimNode home = fleet.node("0-0");
    String far =
        fleet.nodes().stream()
            .map(node -> node.name)
            .filter(home.peers.sampler()::overlooks)
            .findFirst()
            .orElseThrow();

    home.submit(SimDriver.job("picky", Duration.ofSeconds(90), 0).require("node", far));
    assertThat(fleet.time.runUntil(() -> !fleet.starts("picky").isEmpty(), Duration.ofMinutes(3)))
        .isTrue();
    home.crash();
    Geography.start(fleet, home);
    fleet.settle(Duration.ofMinutes(2));

    assertThat(home.job("picky").state()).isEqualTo(JobState.SUCCEEDED);
    assertThat(fleet.starts("picky")).hasSize(1);
  }

  private long distanceToSecondNearestAbroad() {
    return fleet.nodes().stream()
        .mapToLong(
            node ->
                node.peers
                    .quoted()
                    .mapToLong(
                        peer ->
                            fleet.network.distanceMicros.applyAsLong(
                                node.name, peer.profile().name()))
                    .sorted()
                    .skip(2)
                    .findFirst()
                    .orElseThrow())
        .sum();
  }
}
