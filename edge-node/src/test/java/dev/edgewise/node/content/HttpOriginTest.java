package dev.edgewise.node.content;

import static dev.edgewise.node.content.CachingNode.CHUNK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.edgewise.node.protocol.AllowList;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class HttpOriginTest {
  private static HttpOrigin of(MockOrigin.Resource resource) {
    return new HttpOrigin(new Source.Url(resource.url, null), AllowList.of(List.of(resource.url)));
  }

  @Test
  void readersOutOfStepEachCostAnOriginWithoutRangesOneRequest() throws IOException {
    int readers = 5;
    int chunks = 14;
    try (MockOrigin server = new MockOrigin()) {
      MockOrigin.Resource file = server.serve("/file", chunks * CHUNK).with("ETag", "\"1\"");
      file.ranges = false;
      HttpOrigin origin = of(file);
      Version version = Version.of(origin.read(0, null, () -> chunks));

      for (int step = 1; step < chunks; step++) {
        for (int reader = 0; reader < readers && step >= 2 * reader; reader++) {
          origin.read(step - 2 * reader, version, () -> chunks);
        }
      }
      origin.close();

      assertThat(file.answers).hasSize(readers);
    }
  }

  @Test
  void answerWithoutAValidatorEndsWithItsReaderAndIsNotResumed() throws IOException {
    try (MockOrigin server = new MockOrigin()) {
      MockOrigin.Resource file = server.serve("/file", 2 * CHUNK);
      HttpOrigin origin = of(file);
      Version version = Version.of(origin.read(0, null, () -> 1));

      origin.release(version);

      assertThatThrownBy(() -> origin.read(1, version, () -> 1))
          .hasMessageContaining("cannot be resumed");
      assertThat(file.answers).hasSize(1);
    }
  }
}
