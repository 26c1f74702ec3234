package dev.edgewise.node.core.peers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.edgewise.node.core.simulation.MemoryJournal;
import dev.edgewise.node.core.simulation.SimFleet;
import dev.edgewise.node.model.peer.Member;
import dev.edgewise.node.model.peer.Takeover;
import org.junit.jupiter.api.Test;

class RunOwnersTest {
  @Test
  void oldestTakeoverPastTheLimitIsForgottenByThePeersToo() {
    Peers peers = new SimFleet(1).start("witness").peers();
    RunOwners owners = new RunOwners(peers, new MemoryJournal());
    Member successor = new Member("successor", 1);

    for (int n = 0; n <= 1_024; n++) {
      owners.learn(
          new Takeover(new Member("dead-" + n, 2), 1, 1, 1, 1, successor, 1, false, false));
    }

    assertThat(owners.all()).hasSize(1_024);
    assertThat(peers.successorOf("dead-0")).isEmpty();
    assertThat(peers.successorOf("dead-1")).contains("successor");
  }
}
