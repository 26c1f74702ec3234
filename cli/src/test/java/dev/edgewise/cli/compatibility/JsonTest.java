package dev.edgewise.cli.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonTest {
  private static final String BEFORE = "{state: queued, quotes: [{cost: 1}]}";

  @Test
  void addedFieldsAreNoLoss() throws IOException {
    assertThat(losses("{state: queued, quotes: [{cost: 1.0, age: 2}], more: 1}")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {quotes: [{cost: 1}]}                | /state was "queued", and is gone
      {state: queued, quotes: [{cost: 2}]} | /quotes/0/cost was 1, and is 2
      {state: queued, quotes: []}          | /quotes was [{"cost":1}], and is []
      """)
  void missingOrChangedValueIsNamed(String after, String loss) throws IOException {
    assertThat(losses(after)).containsExactly(loss);
  }

  private static List<String> losses(String after) throws IOException {
    return Json.losses("", Json.yaml(BEFORE), Json.yaml(after));
  }
}
