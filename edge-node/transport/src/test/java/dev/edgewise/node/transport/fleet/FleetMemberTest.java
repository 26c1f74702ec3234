package dev.edgewise.node.transport.fleet;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.node.transport.TestRoster;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FleetMemberTest {
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"hub", "local"})
  void filesOpenedUnderAnotherNameSayWhoseTheyAre(String wrongName) {
    TestRoster roster = new TestRoster(directory, "hub", "north");

    assertThatThrownBy(() -> roster.member(wrongName, "north"))
        .hasMessageContaining("belongs to the node 'north', not '%s'", wrongName)
        .hasMessageNotContaining("delete");
  }

  @Test
  void keyThatTheRosterLacksIsDamage() {
    TestRoster roster = new TestRoster(directory, "hub", "north");

    assertThatThrownBy(() -> roster.member("north", "stranger"))
        .hasMessageContaining("do not belong together");
  }
}
