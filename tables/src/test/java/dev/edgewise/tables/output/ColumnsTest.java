package dev.edgewise.tables.output;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class ColumnsTest {
  private static final List<List<String>> ROWS =
      List.of(List.of("name", "slots", "state"), List.of("a", "2", "up"));

  @Test
  void aTableThatFitsStaysWhole() {
    assertThat(Columns.layOut(ROWS, true, 18))
        .containsExactly("name  slots  state", "a         2     up");
  }

  @Test
  void aWiderOneGoesOnBelowWithItsNames() {
    assertThat(Columns.layOut(ROWS, false, 17))
        .containsExactly("name  slots", "a     2", "", "name  state", "a     up");
  }
}
